package plan_test

import (
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

func TestUnknownValues(t *testing.T) {
	setOf := func(words string) map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	}
	setting := func(values tree) *plan.Facts {
		facts := upgrade(updated("Widget web"))
		facts.NewValues = values
		facts.Defaults.Old = tree{"legacy": true, "hidden": true, "labels": tree{"era": "old"}}
		facts.Defaults.New = tree{
			"replicas": 1.0, "image": tree{"tag": ""}, "env": tree{}, "labels": tree{"tier": "front"},
			"server": tree{"enabled": true}, "shards": tree{"shard1": true}, "global": tree{"registry": ""},
		}
		facts.Vocabulary = func() *plan.Vocabulary {
			return &plan.Vocabulary{Words: setOf("image.tag tags Values.hidden server.enabled"), Whole: setOf("labels server")}
		}
		return facts
	}
	const warned, quiet = "update, warning unknown-value", "update"
	check(t, []verdict{
		{"a typo", setting(tree{"replcias": 2.0}), warned, "replcias is not a key of this chart. Did you mean replicas?"},
		{"a typo further down", setting(tree{"image": tree{"tga": "1"}}), warned, "image.tga is not a key"},
		{"the wrong case", setting(tree{"Replicas": 2.0}), warned, "Did you mean replicas?"},
		{
			"a typo in a map that is also passed on", setting(tree{"server": tree{"enabeld": false}}),
			warned, "Did you mean enabled?",
		},
		{"a dropped key", setting(tree{"legacy": false}), warned, "the new chart no longer has legacy"},
		{"a dropped default that templates still read", setting(tree{"hidden": false}), quiet, ""},
		{"a dropped default of a free-form map", setting(tree{"labels": tree{"era": "new"}}), quiet, ""},
		{"a key that is read without a default", setting(tree{"image": tree{"tags": "1"}}), quiet, ""},
		{"an empty map", setting(tree{"env": tree{"any": "1"}}), quiet, ""},
		{"a free-form map", setting(tree{"labels": tree{"tire": "1"}}), quiet, ""},
		{"a numbered entry", setting(tree{"shards": tree{"shard2": true}}), quiet, ""},
		{"a global", setting(tree{"global": tree{"registyr": "x"}}), quiet, ""},
		{"a null", setting(tree{"replcias": nil}), quiet, ""},
		{"a key like no other", setting(tree{"anchors": "x"}), quiet, ""},
	})
}
