package helm

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

func TestCommonLabelsLeaveSelectorsWorking(t *testing.T) {
	const labelled = "metadata: {labels: {team: shop}}"
	for name, c := range map[string]struct{ head, spec, want string }{
		"a pod template": {
			"apiVersion: batch/v1, kind: CronJob",
			"{jobTemplate: {spec: {template: {}}}}", "{jobTemplate: {spec: {template: {" + labelled + "}}}}",
		},
		"a label that is matched": {
			head: "apiVersion: apps/v1, kind: Deployment",
			spec: "{selector: {matchLabels: {team: own}}, template: {metadata: {labels: {team: own}}}}",
		},
		"a label in an expression": {
			head: "apiVersion: apps/v1, kind: Deployment",
			spec: "{selector: {matchExpressions: [{key: team, operator: In, values: [own]}]}, " +
				"template: {metadata: {labels: {team: own}}}}",
		},
		"another group's kind of that name": {head: "apiVersion: example.com/v1, kind: Job", spec: "{tasks: []}"},
	} {
		t.Run(name, func(t *testing.T) {
			options := Options{Labels: map[string]string{"team": "shop"}}
			text, err := options.decorate("--- {" + c.head + ", spec: " + c.spec + "}")
			if err != nil {
				t.Fatal(err)
			}
			if c.want == "" {
				c.want = c.spec
			}
			var got, want map[string]any
			if err := yaml.Unmarshal([]byte(text), &got); err != nil {
				t.Fatal(err)
			}
			if err := yaml.Unmarshal([]byte("{"+c.head+", "+labelled+", spec: "+c.want+"}"), &want); err != nil {
				t.Fatal(err)
			}
			if d := cmp.Diff(want, got); d != "" {
				t.Error(d)
			}
		})
	}
}
