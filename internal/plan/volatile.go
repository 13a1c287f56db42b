package plan

import (
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// Unexplained returns the changes that chance and the clock do not account for,
// given how renders of the same input differ from each other.
func Unexplained(changes, volatile []diff.Change) []diff.Change {
	return without(changes, explainedBy(volatile, explains))
}

// explainedBy returns whether a change is explained by a volatile one at or above it, or beside it.
func explainedBy(volatile []diff.Change, explains func(volatile, change diff.Change) bool) func(diff.Change) bool {
	index := diff.IndexBy(volatile, func(v diff.Change) diff.Path {
		if v.Op == diff.OpChange || len(v.Path) == 0 {
			return v.Path
		}
		return v.Path[:len(v.Path)-1]
	})
	return func(change diff.Change) bool {
		return slices.ContainsFunc(index.Containing(change.Path), func(v diff.Change) bool { return explains(v, change) })
	}
}

func explains(volatile, change diff.Change) bool {
	if !volatile.Path.Contains(change.Path) {
		// A generated key or item name is added and removed under other names.
		n := len(change.Path) - 1
		return volatile.Op != diff.OpChange && change.Op != diff.OpChange &&
			len(volatile.Path) == n+1 && volatile.Path[:n].Is(change.Path[:n])
	}
	before, moves, ok := movingLines(change.From, volatile)
	after, _, alike := movingLines(change.To, volatile)
	if !ok || !alike {
		return true
	}
	for n := range before {
		if before[n] != after[n] && !moves[n] {
			return false
		}
	}
	return true
}

// movingLines splits a text and says which of its lines differ between two
// renders. That only holds for texts of equal length, and not for certificates,
// whose lines can agree by being made in the same second.
func movingLines(text any, volatile diff.Change) (lines []string, moves []bool, ok bool) {
	split := func(value any) []string {
		if s, isText := value.(string); isText && !strings.Contains(s, "-----BEGIN") {
			return strings.Split(s, "\n")
		}
		return nil
	}
	lines, first, second := split(text), split(volatile.From), split(volatile.To)
	if len(lines) < 2 || len(first) != len(lines) || len(second) != len(lines) {
		return nil, nil, false
	}
	moves = make([]bool, len(lines))
	for n := range lines {
		moves[n] = first[n] != second[n]
	}
	return lines, moves, true
}
