package manifest_test

import (
	"fmt"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

func TestEnvironments(t *testing.T) {
	const text = `
vars: {size: small}
releases:
  - {name: web, chart: corp/web, version: 1.0.0, maxHistory: 1, description: "${var.size}", commonLabels: {a: b}}
environments:
  bare:
  big:
    vars: {size: big}
    defaults: {maxHistory: 2, atomic: true}
    releases:
      web: {version: 2.0.0, set: {a: b}}
  eu:
    extends: [big]
    context: eu
    vars: {size: medium}
    releases:
      web: {commonLabels: {c: d}}
  prod:
    extends: [eu, big]
    releases:
      web: {version: 3.0.0, namespace: "${var.env}"}
`
	for environment, want := range map[string]string{
		"":     "home/web 1.0.0 small map[a:b] atomic=false history=1 layers=1",
		"bare": "home/web 1.0.0 small map[a:b] atomic=false history=1 layers=1",
		"big":  "home/web 2.0.0 big map[a:b] atomic=true history=1 layers=2",
		"eu":   "homeeu/web 2.0.0 medium map[c:d] atomic=true history=1 layers=3",
		// big is applied once, before eu.
		"prod": "prod/web 3.0.0 medium map[c:d] atomic=true history=1 layers=4",
	} {
		t.Run(environment, func(t *testing.T) {
			r := mustParse(t, text, manifest.Settings{Environment: environment}).Releases[0]
			got := fmt.Sprintf("%s %s %s %v atomic=%t history=%d layers=%d",
				r.ID(), r.Version, r.Description, r.CommonLabels, r.Atomic, r.MaxHistory, len(r.Layers))
			if got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestFaultInAnEnvironment(t *testing.T) {
	for environments, want := range map[string]string{
		"{prdo: {}}":                `: there is no environment "prod"; the manifest has [prdo]. Did you mean prdo?`,
		"{prod: {extends: [base]}}": `:2: there is no environment "base"`,
		"{prod: {extends: [a]}, a: {extends: [prod]}}": ":2: extends forms a cycle: prod → a → prod",
		"{prod: {values: {}}}":                         `:2: unknown key "values"`,
		"{prod: {releases: [web]}}":                    ":2: an environment's releases must be a map, not a list",
		"{prod: {releases: {wbe: {}}}}":                `:2: the manifest has no release "wbe". Did you mean web?`,
		"{prod: {releases: {web: {wait: maybe}}}}":     ":2: wait must be true or false",
		"{prod: {releases: {web: {chart: ./gone}}}}":   ":2: chart gone does not exist",
		"{prod: {defaults: {chart: ./app}}}":           `:2: unknown key "chart"`,
		"{prod: {defaults: {namespace: A}}}":           `:2: namespace "A" must be`,
	} {
		t.Run(environments, func(t *testing.T) {
			text := "releases: [{name: web, chart: ./app}]\nenvironments: " + environments
			_, err := parse(t, text, manifest.Settings{Environment: "prod"})
			wantFaults(t, err, "release.yaml"+want)
		})
	}
}
