package report

import "github.com/kubectlrelease/kubectl-release/internal/plan"

// Values shows how the values that a release passes to its chart change. Folded
// below them are the defaults that change with the chart.
func Values(r *plan.Release) []Row {
	rows := treeRows(r.Values, Plain, sourceNote)
	if len(rows) > 0 && r.UnchangedValues > 0 {
		rows = append(rows, Line(Faint.Of("⋯ "+Count(r.UnchangedValues, "unchanged key"))))
	}
	if defaults := r.NewDefaults(); len(defaults) > 0 {
		rows = append(rows, Row{
			Mark:     Changed.Of("~"),
			Spans:    []Span{Strong.Of(Count(len(defaults), "changed default") + " of the chart")},
			Folded:   true,
			Children: Indented(2, treeRows(defaults, Plain, noNote)),
		})
	}
	return rows
}

// ComputedValues shows how the values change that a release's templates see.
func ComputedValues(r *plan.Release) []Row { return treeRows(r.Computed, Plain, sourceNote) }

// ValueListing shows values as a file would hold them, each with its source.
func ValueListing(fields []plan.Field) []Row {
	rows := treeRows(fields, Plain, sourceNote)
	for i := range rows {
		rows[i].Mark, rows[i].Side, rows[i].Spans[0].Role = Span{}, 0, Plain
	}
	return rows
}

func sourceNote(f plan.Field) Span {
	if f.Overrides != "" {
		return Faint.Of(f.Source + ", over " + f.Overrides)
	}
	return Faint.Of(f.Source)
}
