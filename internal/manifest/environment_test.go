package manifest_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/release"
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
		"{prod: {extends: [a]}, a: {extends: [prod]}}":           ":2: extends forms a cycle: prod → a → prod",
		"{prod: {values: {}}}":                                   `:2: unknown key "values"`,
		"{prod: {releases: [web]}}":                              ":2: an environment's releases must be a map, not a list",
		"{prod: {releases: {wbe: {}}}}":                          `:2: the manifest has no release "wbe". Did you mean web?`,
		"{prod: {releases: {web: {wait: maybe}}}}":               ":2: wait must be true or false",
		"{prod: {releases: {web: {valuesFiles: ['http://a']}}}}": ":2: a values file cannot be a URL",
		"{prod: {releases: {web: {chart: ./gone}}}}":             ":2: chart gone does not exist",
		"{prod: {defaults: {chart: ./app}}}":                     `:2: unknown key "chart"`,
		"{prod: {defaults: {namespace: A}}}":                     `:2: namespace "A" must be`,
	} {
		t.Run(environments, func(t *testing.T) {
			text := "releases: [{name: web, chart: ./app}]\nenvironments: " + environments
			_, err := parse(t, text, manifest.Settings{Environment: "prod"})
			wantFaults(t, err, "release.yaml"+want)
		})
	}
}

func TestEnvironmentsOwnReleasesAndNamespaces(t *testing.T) {
	const text = `
namespaces: {shop: {labels: {team: shop, tier: test}}}
releases: [{name: web, chart: ./app, needs: [pager]}]
environments:
  staging:
  prod:
    namespaces: {shop: {labels: {tier: prod}}, ops: {}}
    releases:
      ops/pager: {chart: ./app, description: "${var.release.namespace}"}
      web: {chart: corp/web}
  eu:
    extends: [prod]
    releases:
      pager: {namespace: eu}
`
	for environment, want := range map[string]string{
		"":        "[home/web] [prod] map[shop:{map[team:shop tier:test] map[]}] ",
		"staging": "[home/web] [prod] map[shop:{map[team:shop tier:test] map[]}] ",
		"prod":    "[ops/pager home/web] [] map[ops:{map[] map[]} shop:{map[team:shop tier:prod] map[]}] ops",
		"eu":      "[eu/pager home/web] [] map[ops:{map[] map[]} shop:{map[team:shop tier:prod] map[]}] eu",
	} {
		t.Run(environment, func(t *testing.T) {
			m := mustParse(t, text, manifest.Settings{Environment: environment})
			got := fmt.Sprintf("%v %v %v %s", m.Listed(), m.OnlyIn("pager"), m.Namespaces, m.Releases[0].Description)
			if got != want || m.OnlyIn("web") != nil {
				t.Errorf("got %s, want %s; web is only in %v", got, want, m.OnlyIn("web"))
			}
		})
	}
}

func TestManifestThatNeedsAnEnvironment(t *testing.T) {
	const rest = `
environments:
  prod: {vars: {a: b}, varFiles: [prod.yaml], releases: {pager: {chart: ./app}}}
-- prod.yaml --
filed: b
-- values.yaml --
key: ${var.a}
`
	web := func(keys string) string { return "releases: [{name: web, chart: ./app, " + keys + "}]" }
	for head, want := range map[string]string{
		web(`namespace: "${var.a}"`):            "release.yaml:1: only environments define the variable a",
		web(`values: {k: "${var.filed}"}`):      "release.yaml:1: only environments define the variable filed",
		web(`valuesFiles: [values.yaml]`):       "values.yaml:1: only environments define the variable a",
		web(`valuesFiles: ["${var.env}.yaml"]`): "release.yaml:1: values file .yaml does not exist",
		web(`namespace: "shop-${var.env}"`):     `release.yaml:1: namespace "shop-" must be`,
		`varFiles: ["${var.env}.yaml"]`:         "release.yaml:1: variables file .yaml does not exist",
		`name: shop`:                            "release.yaml:1: only environments have releases",
	} {
		t.Run(head, func(t *testing.T) {
			read := func(environment string) error {
				m, err := parse(t, head+rest, manifest.Settings{Environment: environment})
				if err == nil {
					_, err = m.Releases[0].ReadValues(release.Reader{}, nil)
				}
				return err
			}
			err := read("")
			wantFaults(t, err, want)
			if unchosen, is := errors.AsType[*manifest.NoEnvironmentError](err); !is || unchosen.Environments[0] != "prod" {
				t.Errorf("%v does not ask for an environment", err)
			}
			if err := read("prod"); err != nil {
				t.Error(err)
			}
		})
	}
	_, err := parse(t, web(`description: "${var.typo}"`)+rest, manifest.Settings{})
	if _, is := errors.AsType[*manifest.NoEnvironmentError](err); is || err == nil {
		t.Errorf("a variable that nothing defines gives %v", err)
	}
}
