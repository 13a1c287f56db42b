// Package suggest finds what a mistyped word was meant to be.
package suggest

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

var separators = strings.NewReplacer("_", "", "-", "")

// Fold returns a word in lower case and without separators.
func Fold(word string) string { return separators.Replace(strings.ToLower(word)) }

// Nearest returns the candidate that is most like word, whatever its case and
// separators, and whether it is close enough to be a likely typo.
func Nearest(word string, candidates []string) (nearest string, likely bool) {
	word = Fold(word)
	best := -1
	for _, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(word, Fold(candidate)); best < 0 || distance < best {
			nearest, best = candidate, distance
		}
	}
	return nearest, best >= 0 && best <= max(2, len(word)/3)
}

// DidYouMean returns " Did you mean x?" if word is a likely typo of a candidate.
func DidYouMean(word string, candidates []string) string {
	if nearest, likely := Nearest(word, candidates); likely {
		return " Did you mean " + nearest + "?"
	}
	return ""
}

// Close reports whether two words differ by no more than a slip of the hand: one
// letter, or in a long word two.
func Close(a, b string) bool {
	const longWord = 6
	a, b = Fold(a), Fold(b)
	distance := levenshtein.ComputeDistance(a, b)
	sorted := func(word string) []byte { return slices.Sorted(slices.Values([]byte(word))) }
	swapped := distance == 2 && slices.Equal(sorted(a), sorted(b))
	return distance == 0 || len(a) > 2 && (distance == 1 || swapped) || len(a) > longWord && distance == 2
}
