package report

import (
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// UnusedValues lists the values that have no effect, each with its source, and says what that means.
func UnusedValues(u *plan.UnusedValues) []Row {
	if len(u.Unused) == 0 {
		return []Row{Line(Plain.Sprintf("No unused values among %s.", Count(u.Tried, "key")))}
	}
	var rows []Row
	for _, value := range u.Unused {
		row := Line(Strong.Of(value.Path.String()))
		if len(value.Needs) > 0 {
			var needs []string
			for _, need := range value.Needs {
				needs = append(needs, need.String()+": true")
			}
			row.Spans = append(row.Spans, Plain.Of("  needs "+strings.Join(needs, ", ")))
		} else if value.Named {
			row.Spans = append(row.Spans, Plain.Of("  may count with other values"))
		}
		row.Note = Faint.Of(value.Source)
		rows = append(rows, row)
	}
	meaning := Plain.Sprintf("No effect: %d of %s. The chart gives the same objects, hooks and notes if one is changed, "+
		"emptied or left out, while the others stay as they are.", len(u.Unused), Count(u.Tried, "key"))
	rows = append(rows, Row{}, Row{Prose: true, Spans: []Span{meaning}})
	if u.LooksUp {
		rows = append(rows, Row{Prose: true, Spans: []Span{
			Caution.Of("The chart looks up objects, and was told of none. A value may count where it finds one."),
		}})
	}
	return rows
}
