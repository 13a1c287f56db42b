package release

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestRelabel(t *testing.T) {
	type labels = map[string]string
	for name, c := range map[string]struct {
		oneOff       *OneOff
		stored, want labels
	}{
		"no command line":   {nil, labels{"a": "1"}, labels{"a": "1"}},
		"none stored":       {&OneOff{Labels: labels{"a": "1"}}, nil, labels{"a": "1"}},
		"merged":            {&OneOff{Labels: labels{"a": "2"}}, labels{"a": "1", "b": "1"}, labels{"a": "2", "b": "1"}},
		"null removes":      {&OneOff{Labels: labels{"a": "null", "b": "null"}}, labels{"a": "1"}, nil},
		"empty is no null":  {&OneOff{Labels: labels{"a": ""}}, labels{"a": "1"}, labels{"a": ""}},
		"nothing on either": {&OneOff{}, nil, nil},
	} {
		before := maps.Clone(c.stored)
		// The caller adds labels of its own.
		if got := c.oneOff.Relabel(c.stored); got == nil || !maps.Equal(got, c.want) {
			t.Errorf("%s: got %#v, want %v", name, got, c.want)
		}
		if !maps.Equal(c.stored, before) {
			t.Errorf("%s: the stored labels became %v", name, c.stored)
		}
	}
}

func TestAdvise(t *testing.T) {
	const advice = "Create the namespace, or set createNamespace: true."
	for oneOff, want := range map[*OneOff]string{nil: advice, {}: "Create the namespace, or add --create-namespace."} {
		if got := oneOff.Advise(advice); got != want {
			t.Errorf("%v: got %q, want %q", oneOff, got, want)
		}
	}
}

// A message that is reworded would else go back to naming keys, and nobody would notice.
func TestAdviseReplacesPhrasesThatAreInUse(t *testing.T) {
	sources := map[string]string{
		"set createNamespace: true":                            "plan/record_findings.go",
		"set takeOwnership: true":                              "plan/ownership.go",
		"set dependencyUpdate: true":                           "engine/charts/charts.go",
		"set skipSchemaValidation: true":                       "engine/helm/schema.go",
		"set noHooks: true":                                    "plan/loss.go",
		"postRenderer ":                                        "engine/render/postrender.go",
		"set onImmutable: recreate":                            "plan/refusal.go",
		"Set crds: update to apply them, or crds: skip":        "plan/kinds.go",
		"give the release the option helm: 4":                  "engine/helm/helm3.go",
		"need devel: true":                                     "engine/charts/version.go",
		"list it under repositories, or run":                   "engine/charts/access.go",
		"the manifest asks for":                                "engine/charts/charts.go",
		"Add spec.replicas to ignoreFields to leave it alone.": "plan/effects.go",
		" or add them to ignoreFields":                         "plan/effects.go",
	}
	for pair := range slices.Chunk(flagWording, 2) {
		phrase := pair[0]
		text, err := os.ReadFile(filepath.Join("..", sources[phrase]))
		if err != nil || !strings.Contains(string(text), phrase) {
			t.Errorf("%q is not in internal/%s (%v)", phrase, sources[phrase], err)
		}
		if got := new(OneOff).Advise(phrase); got != pair[1] {
			t.Errorf("%q becomes %q, want %q", phrase, got, pair[1])
		}
	}
}
