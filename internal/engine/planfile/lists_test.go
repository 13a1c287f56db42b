package planfile

import (
	"reflect"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

func TestListsComeBackToTheirFields(t *testing.T) {
	planWith := func(rules, ports *plan.List) *plan.Plan {
		return &plan.Plan{Releases: []plan.Release{{
			Objects: []plan.Object{{Fields: []plan.Field{{}, {List: rules}, {List: rules}}}},
			Hooks:   []plan.Hook{{Fields: []plan.Field{{List: ports}, {}}}},
		}}}
	}
	made := planWith(&plan.List{Path: diff.Fields("rules"), Items: []any{"a"}, Fields: 2},
		&plan.List{Path: diff.Fields("ports"), Items: []any{"b"}, Fields: 1})
	read := planWith(nil, nil)
	if !attachLists(read, encodeLists(made)) || !reflect.DeepEqual(read, made) {
		t.Errorf("got %+v", read)
	}
	if attachLists(read, []listV1{{First: 4, Fields: 2}}) {
		t.Error("a list beyond the last field is taken")
	}
}
