package helm_test

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/chart"

	"helm.sh/helm/v3/pkg/releaseutil"
	releaseutil4 "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/version"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

type tree = map[string]any

var helmVersions = []release.HelmVersion{release.Helm3, release.Helm4}

func chartOf(name string, files map[string]string) *chart.Chart {
	c := &chart.Chart{Metadata: &chart.Metadata{APIVersion: "v2", Name: name, Version: "1.0.0"}}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if file := (&chart.File{Name: path, Data: []byte(files[path])}); strings.HasPrefix(path, "templates/") {
			c.Templates = append(c.Templates, file)
		} else {
			c.Files = append(c.Files, file)
		}
	}
	return c
}

func inputOf(files map[string]string) helm.Input {
	return helm.Input{
		ID: release.ID{Name: "web", Namespace: "shop"}, Chart: chartOf("web", files), Values: tree{}, Revision: 3,
		KubeVersion: version.Info{GitVersion: "v1.34.3", Major: "1", Minor: "34"}, APIVersions: []string{"example.com/v1"},
	}
}

// printing returns an input whose manifest ends with what the template prints.
func printing(template string) helm.Input {
	return inputOf(map[string]string{"templates/a.yaml": "printed: >-\n  " + template})
}

func render(t *testing.T, in helm.Input) *helm.Record {
	t.Helper()
	rendered, err := helm.Render(in)
	if err != nil {
		t.Fatal(err)
	}
	return rendered.Record
}

func printed(t *testing.T, in helm.Input) string {
	t.Helper()
	_, text, _ := strings.Cut(render(t, in).Manifest, ">-\n")
	return strings.TrimSpace(text)
}

func TestTemplatesSeeTheReleaseAndTheCluster(t *testing.T) {
	secret := tree{"kind": "Secret", "data": tree{"a": "b"}}
	objects := map[release.Ref]tree{
		{APIVersion: "v1", Kind: "Secret", Namespace: "shop", Name: "db"}: secret,
		{APIVersion: "v1", Kind: "Secret", Namespace: "shop"}:             {"items": []any{secret, secret}},
	}
	for template, want := range map[string]string{
		`{{ .Release.Namespace }}/{{ .Release.Name }} {{ .Release.Revision }} {{ .Release.IsUpgrade }}`: "shop/web 3 true",
		`{{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "example.com/v1" }}`:    "34 true",

		`{{ (lookup "v1" "Secret" "shop" "db").data.a }}`:  "b",
		`{{ len (lookup "v1" "Secret" "shop" "").items }}`: "2",
		`{{ empty (lookup "v1" "Secret" "blog" "db") }}`:   "true",

		`{{ $_ := set (lookup "v1" "Secret" "shop" "db").data "a" "c" }}{{ (lookup "v1" "Secret" "shop" "db").data.a }}`: "b",
	} {
		in := printing(template)
		in.Lookup = func(query release.Ref) (tree, error) { return objects[query], nil }
		for _, in.Helm = range helmVersions {
			if got := printed(t, in); got != want {
				t.Errorf("Helm %d: %s: got %q, want %q", in.Helm, template, got, want)
			}
		}
	}
}

func TestRenderExplainsFailures(t *testing.T) {
	for want, edit := range map[string]func(*helm.Input){
		"needs Kubernetes >=1.40.0": func(in *helm.Input) { in.Chart.Metadata.KubeVersion = ">=1.40.0" },
		"only Helm 4 has it":        func(in *helm.Input) { *in = printing("{{ mustToYaml . }}") },
		"replicas":                  func(in *helm.Input) { in.Chart.Schema = []byte(`{"required": ["replicas"]}`) },
		"may not read": func(in *helm.Input) {
			*in = printing(`{{ lookup "v1" "Secret" "shop" "db" }}`)
			in.Lookup = func(release.Ref) (tree, error) { return nil, errors.New("may not read") }
		},
	} {
		in := printing("text")
		edit(&in)
		if _, err := helm.Render(in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRenderSetsHooksAndNotesApart(t *testing.T) {
	hook := func(name, events, weight string) string {
		annotations := "{helm.sh/hook: '" + events + "', helm.sh/hook-weight: '" + weight + "'}"
		return "{apiVersion: batch/v1, kind: Job, metadata: {name: " + name + ", annotations: " + annotations + "}}"
	}
	in := inputOf(map[string]string{
		"templates/NOTES.txt": "Visit {{ .Release.Name }}.",
		"templates/a.yaml":    hook("a", "post-upgrade,pre-upgrade", "10"),
		"templates/b.yaml":    hook("b", "pre-upgrade", "2"),
		"templates/c.yaml":    hook("c", "pre-install", "0"),
	})
	in.Chart.AddDependency(chartOf("sub", map[string]string{"templates/NOTES.txt": "A subchart's notes."}))
	rendered := render(t, in)
	if rendered.Manifest != "" || rendered.Info.Notes != "Visit web." {
		t.Errorf("got manifest %q and notes %q", rendered.Manifest, rendered.Info.Notes)
	}
	revision, err := helm.Parser{}.Open(rendered)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, run := range revision.HookRuns(plan.Upgrade) {
		got = append(got, run.Event+" "+run.Name)
	}
	if want := []string{"pre-upgrade b", "pre-upgrade a", "post-upgrade a"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLargeDocumentsAreSortedAsHelmSortsThem(t *testing.T) {
	filler := "\nfiller: " + strings.Repeat("x", 5000)
	documents := rapid.SampledFrom([]string{
		"apiVersion: v1\nkind: Service\nmetadata: {name: a}",
		"apiVersion: v1\nkind: Secret\nmetadata: {name: b}" + filler,
		"# A comment\nkind: Widget\napiVersion: a/v1\nmetadata: {name: c, annotations: null}" + filler,
		"apiVersion: v1\nkind: Pod\nmetadata: {name: d, annotations: {helm.sh/hook: pre-install}}" + filler,
		"apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: Namespace, metadata: {name: e}}]" + filler,
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: f}" + filler + "\nlast: |+\n  a\n\n",
		"# Only a comment", "",
	})
	rapid.Check(t, func(t *rapid.T) {
		templates, files := map[string]string{}, map[string]string{}
		for _, name := range []string{"templates/a.yaml", "templates/b.yaml"} {
			templates[name] = strings.Join(rapid.SliceOfN(documents, 0, 4).Draw(t, name), "\n---\n")
			files["web/"+name] = templates[name]
		}
		hooks, sorted, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
		var want strings.Builder
		for _, document := range sorted {
			fmt.Fprintf(&want, "---\n# Source: %s\n%s\n", document.Name, document.Content)
		}
		got, renderErr := helm.Render(inputOf(templates))
		if err := errors.Join(err, renderErr); err != nil {
			t.Fatal(err)
		}
		if got.Record.Manifest != want.String() || !reflect.DeepEqual(got.Record.Hooks, hooks) {
			t.Errorf("the manifest or the hooks are not Helm's:\n%s", cmp.Diff(want.String(), got.Record.Manifest))
		}

		_, sorted4, err := releaseutil4.SortManifests(files, nil, releaseutil4.InstallOrder)
		want.Reset()
		for _, document := range sorted4 {
			fmt.Fprintf(&want, "---\n# Source: %s\n%s\n", document.Name, document.Content)
		}
		in := inputOf(templates)
		in.Helm = release.Helm4
		got, renderErr = helm.Render(in)
		if err := errors.Join(err, renderErr); err != nil {
			t.Fatal(err)
		}
		if d := cmp.Diff(want.String(), got.Record.Manifest); d != "" {
			t.Errorf("the manifest is not Helm 4's:\n%s", d)
		}
	})
}

func TestAnImportedNullLeavesTheSubchartsValues(t *testing.T) {
	for _, version := range helmVersions {
		db := chartOf("db", nil)
		db.Values = tree{"one": tree{"deep": tree{"b": nil}}, "two": tree{"deep": tree{"b": 7}}}
		in := printing(`{{ .Values.db.two.deep.b }} {{ .Values.in.deep.b | default "none" }}`)
		in.Helm = version
		in.Chart.AddDependency(db)
		in.Chart.Metadata.Dependencies = []*chart.Dependency{{Name: "db", Version: "1.0.0", ImportValues: []any{
			tree{"child": "one", "parent": "in"}, tree{"child": "two", "parent": "in"},
		}}}
		if err := in.Prepare(); err != nil {
			t.Fatal(err)
		}
		if got := printed(t, in); got != "7 none" {
			t.Errorf("Helm %d: got %q", version, got)
		}
	}
}
