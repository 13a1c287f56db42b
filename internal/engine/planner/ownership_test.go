package planner

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// uncircled runs withoutCycles on releases that are named by a letter each. "a:bc" needs b and c.
func uncircled(text string) string {
	var goals []Goal
	for word := range strings.FieldsSeq(text) {
		name, needs, _ := strings.Cut(word, ":")
		spec := release.Spec{ID: release.ID{Name: name}}
		for _, need := range needs {
			spec.Needs = append(spec.Needs, release.ID{Name: string(need)})
		}
		goals = append(goals, Goal{Spec: spec})
	}
	var words []string
	for _, goal := range withoutCycles(goals) {
		word := goal.Name + ":"
		for _, need := range goal.Needs {
			word += need.Name
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestWithoutCycles(t *testing.T) {
	tests := []struct{ name, needs, want string }{
		{"a chain", "a:b b:c c:", "a:b b:c c:"},
		{"a diamond", "a:bcd b:d c:d d:", "a:bcd b:d c:d d:"},
		{"a need that is no orphan", "a:z", "a:z"},
		{"itself", "a:a", "a:"},
		{"each other", "a:b b:a", "a:b b:"},
		{"a longer circle", "a:b b:c c:a", "a:b b:c c:"},
		{"other needs stay", "a:b b:zac c:", "a:b b:zc c:"},
	}
	for _, tt := range tests {
		if got := uncircled(tt.needs); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

// A graph holds the letters that each letter needs.
type graph map[rune]string

func graphOf(text string) graph {
	g := graph{}
	for word := range strings.FieldsSeq(text) {
		g[rune(word[0])] = word[2:]
	}
	return g
}

// leads reports whether there is a way of one or more needs.
func (g graph) leads(from, to rune) bool {
	reached := []rune(g[from])
	for i := 0; i < len(reached); i++ {
		for _, next := range g[reached[i]] {
			if !slices.Contains(reached, next) {
				reached = append(reached, next)
			}
		}
	}
	return slices.Contains(reached, to)
}

func TestWithoutCyclesDropsJustWhatClosesACircle(t *testing.T) {
	letters := rapid.SliceOfDistinct(rapid.SampledFrom([]rune("abcdef")), rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		var text string
		for _, name := range letters.Draw(t, "releases") {
			text += " " + string(name) + ":" + string(letters.Draw(t, "needs"))
		}
		result := uncircled(text)
		before, after := graphOf(text), graphOf(result)
		if !slices.Equal(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after))) {
			t.Fatalf("%q became %q, with other releases", text, result)
		}
		for name, needs := range before {
			if after.leads(name, name) || strings.Trim(after[name], needs) != "" {
				t.Fatalf("%q became %q, where %c is in a circle or has a new need", text, result, name)
			}
			for _, need := range needs {
				if !strings.ContainsRune(after[name], need) && need != name && !after.leads(need, name) {
					t.Fatalf("%q became %q, though %c may need %c", text, result, name, need)
				}
			}
		}
	})
}
