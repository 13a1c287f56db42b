package mask

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestCorpusFindsWhatASearchOfEachTextWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var c corpus
		var texts []string
		for _, text := range rapid.SliceOf(rapid.StringMatching(`[ab]{0,9}`)).Draw(t, "texts") {
			if c.add(text) == slices.Contains(texts, text) {
				t.Fatalf("it is wrong about whether %q is new", text)
			}
			texts = append(texts, text)
			for _, part := range rapid.SliceOfN(rapid.StringMatching(`[ab]{1,5}`), 0, 2).Draw(t, "parts") {
				want := slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, part) })
				if c.contains(part) != want {
					t.Fatalf("%q in %q: want %t", part, texts, want)
				}
			}
		}
	})
}
