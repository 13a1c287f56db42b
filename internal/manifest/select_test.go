package manifest_test

import (
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

const chain = `
releases:
  - {name: db, chart: ./app}
  - {name: cache, chart: ./app, enabled: false}
  - {name: api, chart: ./app, needs: [db, cache], labels: {tier: back}}
  - {name: web, chart: ./app, needs: [api], labels: {tier: front}}
  - {name: web, namespace: other, chart: ./app}
  - {name: old, state: absent, needs: [db]}
`

func TestMatching(t *testing.T) {
	m := mustParse(t, chain, manifest.Settings{})
	for _, c := range []struct{ names, selector, want string }{
		{"web", "", "home/web other/web"},
		{"other/web db", "", "home/db other/web"},
		{"", "tier", "home/api home/web"},
		{"web api", "tier=front", "home/web"},
		{"cache unknown", "", ""},
		{"", "unknown=label", ""},
	} {
		got, err := m.Matching(strings.Fields(c.names), c.selector)
		if err != nil || ids(got) != c.want {
			t.Errorf("%q -l %q: got %q, %v; want %q", c.names, c.selector, ids(got), err, c.want)
		}
	}
	if _, err := m.Matching(nil, "a in"); err == nil {
		t.Error("a selector that does not parse was taken")
	}
}

func TestWithNeeds(t *testing.T) {
	m := mustParse(t, chain, manifest.Settings{})
	for names, want := range map[string]string{
		"home/web":  "home/db home/api home/web",
		"db api":    "home/db home/api",
		"db":        "home/db",
		"other/web": "other/web",
		"old":       "home/old",
	} {
		chosen, err := m.Select(strings.Fields(names), "")
		if err != nil {
			t.Fatal(err)
		}
		if got := ids(m.WithNeeds(chosen)); got != want {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
}

func TestWithNeedsKeepsTheValuesOfTheCommandLine(t *testing.T) {
	m := mustParse(t, chain, manifest.Settings{})
	chosen, _ := m.Select([]string{"api"}, "")
	chosen[0].Layers = []manifest.Layer{{SetFlags: []string{"a=1"}}}
	if all := m.WithNeeds(chosen); len(all[0].Layers[0].SetFlags) != 0 || len(all[1].Layers[0].SetFlags) != 1 {
		t.Errorf("want them on api alone, got %v and %v", all[0].Layers, all[1].Layers)
	}
}
