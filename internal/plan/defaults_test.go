package plan_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func TestComputedValues(t *testing.T) {
	tests := []struct {
		name     string
		defaults plan.Defaults
		from, to tree
		want     []string
	}{
		{
			"a changed default", plan.Defaults{Old: tree{"a": "1"}, New: tree{"a": "2"}},
			nil, nil, []string{"a: 1 → 2, new chart default"},
		},
		{
			"one that is overridden anyway", plan.Defaults{Old: tree{"a": "1"}, New: tree{"a": "2"}},
			tree{"a": "3"}, tree{"a": "3"}, nil,
		},
		{
			"a new override", plan.Defaults{Old: tree{"a": "1"}, New: tree{"a": "1"}},
			nil, tree{"a": "3"}, []string{"a: 1 → 3, web.yaml:1"},
		},
		{
			"an override that goes", plan.Defaults{Old: tree{"a": "1"}, New: tree{"a": "1"}},
			tree{"a": "3"}, nil, []string{"a: 3 → 1, chart default"},
		},
		{"the default written out", plan.Defaults{Old: tree{"a": "1"}, New: tree{"a": "1"}}, nil, tree{"a": "1"}, nil},
		{
			"a null removes a default", plan.Defaults{Old: tree{"a": "1"}, New: tree{"a": "1"}},
			nil, tree{"a": nil}, []string{"a: 1 → <nil>, "},
		},
		{
			"a default beside a new override",
			plan.Defaults{Old: tree{"a": tree{"x": "1", "y": "1"}}, New: tree{"a": tree{"x": "1", "y": "2"}}},
			nil, tree{"a": tree{"x": "3"}},
			[]string{"a.x: 1 → 3, web.yaml:1", "a.y: 1 → 2, new chart default"},
		},
		{
			"a first install", plan.Defaults{New: tree{"a": "1", "b": "1"}},
			nil, tree{"a": "3"}, []string{"a: 1 → 3, web.yaml:1"},
		},
		{
			"a subchart that was not stored",
			plan.Defaults{Old: tree{}, New: tree{"db": tree{"x": "1"}}, Unknown: []string{"db"}},
			nil,
			nil,
			nil,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			facts := upgrade()
			facts.Defaults, facts.OldValues, facts.NewValues = tt.defaults, tt.from, tt.to
			facts.ValueSources = []release.ValueSource{{Path: diff.Fields("a"), Place: "web.yaml:1"}}
			var got []string
			for _, f := range build(facts).Releases[0].Computed {
				got = append(got, fmt.Sprintf("%s: %v → %v, %s", f.Path, f.From, f.To, f.Source))
			}
			if d := cmp.Diff(tt.want, got); d != "" {
				t.Errorf("(-want +got):\n%s", d)
			}
		})
	}
}

func TestAValueNamesTheLastOneItOverrides(t *testing.T) {
	facts := upgrade()
	facts.NewValues = tree{"a": "1", "b": "1"}
	facts.ValueSources = []release.ValueSource{
		{Path: diff.Fields("a"), Place: "web.yaml:1"}, {Path: diff.Fields("b"), Place: "web.yaml:2"},
		{Path: diff.Fields("a"), Place: "prod.yaml:1"}, {Path: diff.Fields("a"), Place: "--set"},
	}
	var got [][2]string
	for _, f := range build(facts).Releases[0].Values {
		got = append(got, [2]string{f.Source, f.Overrides})
	}
	if d := cmp.Diff([][2]string{{"--set", "prod.yaml:1"}, {"web.yaml:2", ""}}, got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}
