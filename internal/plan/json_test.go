package plan_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func encode(t *testing.T, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func checkJSON(t *testing.T, value any, want string) {
	t.Helper()
	var decoded [2]any
	for i, text := range []string{want, encode(t, value)} {
		if err := json.Unmarshal([]byte(text), &decoded[i]); err != nil {
			t.Fatal(err)
		}
	}
	if d := cmp.Diff(decoded[0], decoded[1]); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

// Scripts depend on these names: more may come, and none may change.
func TestPlanAsJSON(t *testing.T) {
	facts := upgrade(updated("Deployment web", scaledByHand), object("Job migrate", tree{}, tree{}, hookAt("pre-upgrade")))
	facts.OldValues = tree{"image": tree{"tag": "1.4.2"}, "a": "b"}
	facts.NewValues = tree{"image": tree{"tag": "1.5.0"}, "a": "b"}
	facts.ValueSources = []release.ValueSource{{Path: diff.Fields("image", "tag"), Place: "values/web.yaml:12"}}
	facts.Head.Status = release.Failed
	checkJSON(t, build(facts), `{"formatVersion": 1, "context": "staging", "releases": [{
		"name": "web", "namespace": "shop", "action": "upgrade", "blocked": false,
		"chart": {"name": "web", "from": "1.4.2", "to": "1.5.0"},
		"revision": {"from": 7, "to": 8},
		"values": [{"path": "image.tag", "op": "change", "from": "1.4.2", "to": "1.5.0", "source": "values/web.yaml:12"}],
		"unchangedValues": 1,
		"computedValues": [
			{"path": "image.tag", "op": "change", "from": "1.4.2", "to": "1.5.0", "source": "values/web.yaml:12"}],
		"objects": [{"apiVersion": "apps/v1", "kind": "Deployment", "namespace": "shop", "name": "web", "action": "update",
			"fields": [{"path": "spec.replicas", "op": "change", "from": 5, "to": 3, "drift": true, "manager": "kubectl"}]}],
		"hooks": [{"kind": "Job", "name": "migrate", "event": "pre-upgrade"}],
		"findings": [{"code": "unfinished", "severity": "note",
			"message": "Revision 7 failed. What it left behind is part of this plan."}],
		"impact": [{"topic": "replicas", "severity": "note", "message": "Deployment web goes from 5 replicas to 3.",
			"object": {"apiVersion": "apps/v1", "kind": "Deployment", "namespace": "shop", "name": "web"},
			"path": "spec.replicas"}]
	}]}`)
}

func TestEmptyListsAreNotNull(t *testing.T) {
	checkJSON(t, build(&plan.Facts{ID: web, State: plan.InSync}).Releases[0], `{
		"name": "web", "namespace": "shop", "action": "none", "blocked": false, "chart": {"name": ""}, "revision": {},
		"values": [], "unchangedValues": 0, "objects": [], "hooks": [], "findings": []}`)
}

func TestValuesAsJSON(t *testing.T) {
	facts := upgrade()
	facts.OldValues = tree{"gone": false, "password": "Old-12345"}
	facts.NewValues = tree{"a.b": nil, "password": "New-12345"}
	checkJSON(t, build(facts).Releases[0].Values, `[
		{"path": "a\\.b", "op": "add", "to": null},
		{"path": "gone", "op": "remove", "from": false},
		{"path": "password", "op": "change", "sensitive": true,
			"masked": {"from": "(sensitive, old)", "to": "(sensitive, new)"}}]`)
}
