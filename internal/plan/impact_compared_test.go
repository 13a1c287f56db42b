package plan

import (
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func TestImpactOfAComparisonIgnoresTheNamespace(t *testing.T) {
	binding := func(namespace, role string) *Snapshot {
		object := map[string]any{
			"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding",
			"metadata": map[string]any{"name": "web", "namespace": namespace},
			"roleRef":  map[string]any{"kind": "ClusterRole", "name": role},
			"subjects": []any{map[string]any{"kind": "ServiceAccount", "name": "web", "namespace": namespace}},
		}
		s := &Snapshot{ID: release.ID{Name: "web", Namespace: namespace}}
		s.Members = []release.Document{{Ref: release.RefOf(object), Object: object}}
		return s
	}
	compared := newComparison(binding("test", "view"), binding("prod", "view"))
	if got := compared.impact(&builder{secrets: &mask.Set{}}); got != nil {
		t.Errorf("the same rights give %v", got)
	}
	const want = "ServiceAccount web is newly bound to ClusterRole edit in namespace prod."
	got := newComparison(binding("test", "view"), binding("prod", "edit")).impact(&builder{secrets: &mask.Set{}})
	if len(got) != 2 || got[0].Message != want || got[0].Severity != Warning || got[1].Severity != Note {
		t.Errorf("got %v, want %q and the loss", got, want)
	}
}
