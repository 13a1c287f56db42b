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
		if n := editDistance(word, Fold(candidate)); best < 0 || n < best {
			nearest, best = candidate, n
		}
	}
	halfIsRight := 2*best <= max(len(word), len(Fold(nearest)))
	return nearest, best >= 0 && best <= max(2, len(word)/3) && halfIsRight
}

// editDistance counts the letters that are wrong, missing or too many. Two neighbours
// that changed places are one edit, if they are the only one.
func editDistance(a, b string) int {
	distance := levenshtein.ComputeDistance(a, b)
	for i := 1; distance == 2 && i < len(a); i++ {
		if a[:i-1]+a[i:i+1]+a[i-1:i]+a[i+1:] == b {
			return 1
		}
	}
	return distance
}

// DidYouMean returns " Did you mean x?" if word is a likely typo of a candidate.
func DidYouMean(word string, candidates []string) string {
	if nearest, likely := Nearest(word, candidates); likely {
		return " Did you mean " + nearest + "?"
	}
	return ""
}

// Close reports whether two words differ by no more than a typo: one
// letter, or in a long word two.
func Close(a, b string) bool {
	const longWord = 6
	a, b = Fold(a), Fold(b)
	n := editDistance(a, b)
	return n == 0 || len(a) > 2 && n == 1 || len(a) > longWord && n == 2
}
