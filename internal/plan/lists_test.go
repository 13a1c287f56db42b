package plan_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

func TestFieldsKnowTheirListUnlessItIsMasked(t *testing.T) {
	rules := func(verb string, other tree) []any { return []any{tree{"verb": verb}, other} }
	generated := func(o *plan.ObjectFacts) {
		o.Generated = diff.Trees(spec("rules", rules("get", tree{"id": "a"})), spec("rules", rules("get", tree{"id": "b"})))
	}
	tests := []struct {
		name     string
		from, to tree
		options  []option
		want     *plan.List
	}{
		{"plain", tree{"id": "a"}, tree{"id": "b"}, nil, &plan.List{
			Path: diff.Fields("spec", "rules"), Items: rules("get", tree{"id": "a"}), Fields: 2,
		}},
		{"a secret that stays", tree{"password": oldSecret}, tree{"password": oldSecret}, nil, nil},
		{"a secret that comes", tree{}, tree{"password": newSecret}, nil, nil},
		{"a generated value", tree{"id": "a"}, tree{"id": "a"}, []option{generated}, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			o := object("Widget a", spec("rules", rules("get", tt.from)), spec("rules", rules("list", tt.to)), tt.options...)
			if d := cmp.Diff(tt.want, build(upgrade(o)).Releases[0].Objects[0].Fields[0].List); d != "" {
				t.Errorf("(-want +got):\n%s", d)
			}
		})
	}
}
