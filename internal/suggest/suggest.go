// Package suggest finds what a mistyped word was meant to be.
package suggest

import (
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
