package render

import (
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/kustomize"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func TestRewriteIDKeepsItsStoredForm(t *testing.T) {
	patches := []kustomize.Patch{{Text: "a", File: "a.yaml"}, {Text: "b", Target: &release.PatchTarget{Kind: "Pod"}}}
	want := target.Digest([]string{
		`{"resources":["rendered.yaml"],"patches":[{"patch":"a"},{"patch":"b","target":{"kind":"Pod"}}]}`, "-x",
	})
	if got := rewriteID(patches, release.PostRenderer{Command: "cat", Args: []string{"-x"}}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
