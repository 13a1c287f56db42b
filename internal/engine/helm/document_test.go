package helm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/releaseutil"
	releaseutil4 "helm.sh/helm/v4/pkg/release/v1/util"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func parse(t *testing.T, manifest string) []release.Document {
	t.Helper()
	documents, err := helm.Parser(nil).Parse(manifest, "hook.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

func TestParseListsObjectsWithTheirTemplates(t *testing.T) {
	var got []string
	for _, document := range parse(t, `{apiVersion: v1, kind: Pod, metadata: {name: a}}
---
# Source: empty.yaml
---
# Source: list.yaml
{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Pod, metadata: {name: b}}, null,
  {kind: PodList, items: null}]}
---
{apiVersion: example.com/v1, kind: AllowList, metadata: {name: c}}
`) {
		got = append(got, document.Template+": "+document.String())
	}
	if d := cmp.Diff([]string{"hook.yaml: Pod a", "list.yaml: Pod b", "list.yaml: AllowList c"}, got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestFilesAreSplitWhereHelmSplitsThem(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"\n", "\r\n", " ", "---", "\n---", "\n---\n", "# note", "{apiVersion: v1, kind: Pod, metadata: {name: a}}",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		version, parts := release.Helm3, releaseutil.SplitManifests(text)
		if rapid.Bool().Draw(t, "Helm 4") {
			version, parts = release.Helm4, releaseutil4.SplitManifests(text)
		}
		want := []string{}
		for i := range len(parts) {
			want = append(want, parts[fmt.Sprint("manifest-", i)])
		}
		blank := func(part string) bool { return part == "" }
		got := slices.DeleteFunc(slices.AppendSeq([]string{}, helm.Split(version, text)), blank)
		if d := cmp.Diff(slices.DeleteFunc(want, blank), got); d != "" {
			t.Errorf("%q (-Helm's +ours):\n%s", text, d)
		}
	})
}

func TestParserNamesTheTemplateOfEachUse(t *testing.T) {
	parser := helm.Parser{}
	for _, template := range []string{"first.yaml", "second.yaml"} {
		documents, err := parser.Parse("{apiVersion: v1, kind: Pod, metadata: {name: a}}", template)
		if err != nil || documents[0].Template != template {
			t.Errorf("got %v, %v; want it from %s", documents, err, template)
		}
	}
}

func TestParseReadsFieldsAsTheServerWill(t *testing.T) {
	for body, want := range map[string]tree{
		"data: {a: YQ==, b: YQ==}\nstringData: {b: b, c: null}": {"data": tree{"a": "YQ==", "b": "Yg==", "c": ""}},
		"stringData: {a: a, refused: 1}": {
			"data":       tree{"a": "YQ=="},
			"stringData": tree{"refused": int64(1)},
		},
		"text: |+\n  last line\n\n---\n":          {"text": "last line\n\n"},
		"text: |\n  last line":                    {"text": "last line\n"},
		"status: {a: b}\nlarge: 9007199254740993": {"status": tree{"a": "b"}, "large": int64(9007199254740993)},
		"text: |\n  last line\n":                  {"text": "last line\n"},
	} {
		want["apiVersion"], want["kind"], want["metadata"] = "v1", "Secret", tree{"name": "a"}
		if d := cmp.Diff(want, parse(t, "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n"+body)[0].Object); d != "" {
			t.Errorf("%q (-want +got):\n%s", body, d)
		}
	}
}

func TestParseNamesTheTemplateOfABadObject(t *testing.T) {
	for _, text := range []string{
		"a: [", "- a", "{kind: Pod, metadata: {name: a}}", "{apiVersion: v1, kind: Pod, metadata: {name: 1}}",
	} {
		_, err := helm.Parser(nil).Parse("# Source: bad.yaml\n"+text, "")
		if err == nil || !strings.HasPrefix(err.Error(), "bad.yaml: ") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestCRDsAreReadAsKubernetesReadsThem(t *testing.T) {
	const a = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}`
	const b = "apiVersion: v1\nkind: Pod\nmetadata: {name: b}\n"
	for name, text := range map[string]string{
		"a stream of JSON":      a + "\n" + strings.Replace(a, `"a"`, `"b"`, 1),
		"JSON, and then YAML":   a + "\n---\n" + b,
		"wholly indented":       "  " + a + "\n---\n  " + strings.ReplaceAll(b, "\n", "\n  "),
		"empty documents":       "# Note\n---\n---\n" + a + "\n--- # Note\n" + b + "---\n",
		"CRLF and a BOM":        "\uFEFF" + strings.ReplaceAll("# Note\n"+a+"\n---\n"+b, "\n", "\r\n"),
		"items that lack kinds": "apiVersion: v1\nkind: PodList\nitems: [{metadata: {name: a}}, {metadata: {name: b}}]",
	} {
		documents, err := helm.CRDs(chartOf("web", map[string]string{"crds/a.yaml": text}))
		if err != nil || len(documents) != 2 || documents[0].String() != "Pod a" || documents[1].String() != "Pod b" {
			t.Errorf("%s: got %v, %v", name, documents, err)
		}
	}
}
