package plan

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/unused"
)

// DeadValues are those that had an effect with the deployed chart, and have none with the new one.
type DeadValues struct {
	Keys []diff.Path
	// Unchecked counts the keys that the bound on renders left untried.
	Unchecked int
}

func (b *builder) checkDeadValues() {
	for _, key := range b.DeadValues.Keys {
		b.report(Warning, CodeDeadValue, nil, "%s: %s had an effect with the deployed chart, and has none with this one. %s",
			b.sources().of(key).Place, key, b.adviceOn(key))
	}
	if n := b.DeadValues.Unchecked; n > 0 {
		b.report(Note, CodeDeadValue, nil,
			"Whether they still have an effect was not tried for %d of the values. values --unused tries them all.", n)
	}
}

// adviceOn says what to do about a key that the new chart ignores.
func (b *builder) adviceOn(key diff.Path) string {
	successor := unused.Successor(key, b.Defaults.Old, b.Defaults.New)
	// All of a subchart looks new if its old defaults were not stored.
	switch {
	case successor != nil && !slices.Contains(b.Defaults.Unknown, successor[0].Field):
		return "Its place may have been taken by " + successor.String() + "."
	case len(b.out.UpgradeNotes) > 0:
		return "See the chart's upgrade notes."
	default:
		return "See the chart's values.yaml."
	}
}
