package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

var stageGlyphs = map[plan.Stage]Span{
	plan.Started:     {Accent, "»"},
	plan.Applied:     {Added, "✓"},
	plan.Failed:      {Danger, "✗"},
	plan.Refused:     {Danger, "✗"},
	plan.Interrupted: {Caution, "✗"},
	plan.Skipped:     {Faint, "·"},
	plan.Postponed:   {Accent, "?"},
}

var pastTense = map[plan.Action]string{
	plan.Install: "installed", plan.Upgrade: "upgraded", plan.Repair: "repaired",
	plan.Rollback: "rolled back", plan.Uninstall: "uninstalled", plan.Test: "passed its tests",
}

// Status says where a release stands after an event that is not about an object.
func Status(e plan.Event) Row {
	glyph := stageGlyphs[e.Stage]
	what := fmt.Sprintf("%s %s", e.Action, e.Stage)
	switch e.Stage {
	case plan.Applied:
		what = pastTense[e.Action]
	case plan.Postponed:
		what = string(e.Stage)
	}
	row := Marked(glyph, Strong.Of(e.ID.String()), glyph.Role.Of("  "+what))
	if e.Revision > 0 {
		row.Spans = append(row.Spans, Plain.Sprintf("  revision %d, %s", e.Revision, e.Status))
	}
	if e.Elapsed > 0 {
		row.Spans = append(row.Spans, Faint.Of("  "+e.Elapsed.Round(100*time.Millisecond).String()))
	}
	return row
}

// Activity says where one of a release's objects stands.
func Activity(e plan.Event) Row {
	glyph := Faint.Of("…")
	if e.Done {
		glyph = Added.Of("✓")
	}
	return Prose(glyph, Plain.Of(e.Object.String()), Faint.Of("  "+e.Message))
}

// Event shows an event as the lines of a log.
func Event(e plan.Event) []Row {
	if e.Object != nil {
		row := Activity(e)
		row.Spans = slices.Insert(row.Spans, 0, Faint.Of(e.ID.String()+"  "))
		return append([]Row{row}, Paragraph(Plain, 4, e.Log)...)
	}
	return append([]Row{Status(e)}, Paragraph(Plain, 2, e.Message)...)
}

// Outcome shows how each release of a run ended.
func Outcome(outcome plan.Outcome) []Row {
	var rows []Row
	for _, e := range outcome {
		rows = append(rows, Event(e)...)
	}
	return rows
}

// Notes shows what a release's chart has to say after it was applied.
func Notes(e plan.Event) []Row {
	rows := Paragraph(Plain, 2, e.Notes)
	if len(rows) == 0 {
		return nil
	}
	return append(append([]Row{Line(Accent.Of("Notes of " + e.ID.String()))}, rows...), Row{})
}
