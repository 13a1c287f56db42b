package helm_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

func annotated(text string) *helmrelease.Release {
	r := &helmrelease.Release{Version: 4, Chart: chartOf("web", nil)}
	r.Chart.Metadata.Annotations = map[string]string{"kubectl-release/revision": text}
	return r
}

// Clusters hold this text for good, so it must never be edited to fit the code.
func TestVersion1StampOpens(t *testing.T) {
	got, err := helm.StampOf(annotated(`{"version":1,"inputs":"ab","cluster":"cd","checks":"ef","apis":["a/v1"],` +
		`"lookups":[{"apiVersion":"v1","kind":"Node","name":""}],` +
		`"revision":3,"install":true,"sensitive":["auth.pass\\.word"]}`))
	want := helm.Stamp{
		Version: 1, Inputs: "ab", Cluster: "cd", Revision: 3, Install: true,
		Sensitive: []diff.Path{diff.Fields("auth", "pass.word")},
	}
	want.Checks, want.APIs, want.Lookups = "ef", []string{"a/v1"}, []release.Ref{{APIVersion: "v1", Kind: "Node"}}
	if d := cmp.Diff(want, got); err != nil || d != "" {
		t.Errorf("error %v, and (-want +got):\n%s", err, d)
	}
}

func TestNewerOrDamagedStampIsRefused(t *testing.T) {
	for _, text := range []string{`{"version":99}`, `{"version":`} {
		if _, err := helm.StampOf(annotated(text)); err == nil || !strings.Contains(err.Error(), "revision 4") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestAttachedStampOpensAndLeavesTheChart(t *testing.T) {
	in := printing("text")
	rendered := render(t, in)
	stamp := helm.Stamp{
		Version: 1, Inputs: "ab", Sensitive: []diff.Path{diff.Fields("a[0]", `b\`), diff.Fields("routes", "")},
	}
	if err := stamp.Attach(rendered); err != nil {
		t.Fatal(err)
	}
	if got, err := helm.StampOf(rendered); err != nil || !cmp.Equal(stamp, got) {
		t.Errorf("got %+v, %v; want %+v", got, err, stamp)
	}
	if got, err := helm.StampOf(&helmrelease.Release{Chart: in.Chart}); err != nil || got.Version != 0 {
		t.Errorf("the input's chart has the stamp %+v, %v", got, err)
	}
}

func TestFingerprint(t *testing.T) {
	input := func() helm.Input {
		in := inputOf(map[string]string{"README.md": "a", "files/a": "a", "templates/a": "a", "templates/b": "b"})
		in.Values["size"] = int64(1000000)
		in.Chart.AddDependency(chartOf("sub", map[string]string{"templates/a": "a"}))
		return in
	}
	tests := []struct {
		name    string
		changes bool
		edit    func(*helm.Input)
	}{
		{"a value", true, func(in *helm.Input) { in.Values["size"] = int64(1) }},
		{"how a number prints", true, func(in *helm.Input) { in.Values["size"] = 1e6 }},
		{"a default", true, func(in *helm.Input) { in.Chart.Values = tree{"a": "b"} }},
		{"the version", true, func(in *helm.Input) { in.Chart.Metadata.Version = "1.0.1" }},
		{"a template", true, func(in *helm.Input) { in.Chart.Templates[0].Data = nil }},
		{"a file", true, func(in *helm.Input) { in.Chart.Files[1].Data = nil }},
		{"a subchart", true, func(in *helm.Input) { in.Chart.Dependencies()[0].Templates[0].Data = nil }},
		{"the README", false, func(in *helm.Input) { in.Chart.Files[0].Data = nil }},
		{"the order of files", false, func(in *helm.Input) { slices.Reverse(in.Chart.Templates) }},
		{"the revision", false, func(in *helm.Input) { in.Revision++ }},
	}
	for _, tt := range tests {
		edited := input()
		tt.edit(&edited)
		if changed := edited.Fingerprint() != input().Fingerprint(); changed != tt.changes {
			t.Errorf("%s: changed = %t", tt.name, changed)
		}
	}
}

// Stored revisions hold fingerprints. If the same input gave another one, every
// release with random values would plan as an upgrade and rotate them.
func TestFingerprintStaysWhatRevisionsHold(t *testing.T) {
	in := inputOf(map[string]string{"files/a": "a", "templates/a": "a"})
	in.Chart.AddDependency(chartOf("sub", map[string]string{"templates/b": "b"}))
	in.Values = map[string]any{
		"size": int64(1000000), "ratio": 0.5, "hosts": []any{"a", nil}, "tls": map[string]any{"on": true},
	}
	in.Options = helm.Options{
		DNS: true, SubchartNotes: true, RewriteID: "patches",
		Labels: map[string]string{"a": "b"}, Annotations: map[string]string{"c": "d"},
		Plain: map[string]string{"manifests/a.yaml": "kind: A"},
	}
	const want = "4c71e0c965fb38ec99f35299e062a4be2287b7258091ee76f520e7de20fca9fd"
	if got := in.Fingerprint(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
