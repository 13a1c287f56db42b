package e2e

import "testing"

func TestLosses(t *testing.T) {
	more := truthCommands()
	more["history"] = assertHistory
	more["casualties"] = listing(casualtiesOf)
	runScripts(t, "losses", more)
}

// casualties 'KIND/NAME by KIND/NAME'...
func casualtiesOf(r printedRelease) (lines []string) {
	for _, o := range r.Objects {
		for _, casualty := range o.AlsoDeletes {
			lines = append(lines, casualty.String()+" by "+o.String())
		}
	}
	return lines
}
