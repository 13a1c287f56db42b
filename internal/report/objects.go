package report

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// maxOpenCRDRows is the size above which a change to a CRD starts folded.
const maxOpenCRDRows = 20

var objectGlyphs = map[plan.ObjectAction]Span{
	plan.Create:   {Added, "+"},
	plan.Update:   {Changed, "~"},
	plan.Adopt:    {Changed, "~"},
	plan.Recreate: {Removed, "±"},
	plan.Delete:   {Removed, "-"},
	plan.Keep:     {Faint, "="},
}

// ObjectLine says what happens to an object.
func ObjectLine(r *plan.Release, o plan.Object) Row {
	glyph := objectGlyphs[o.Action]
	name := o.Name
	if o.Namespace != "" && o.Namespace != r.Namespace {
		name = o.Namespace + "/" + name
	}
	row := Row{Mark: glyph, Prose: true, Spans: []Span{Strong.Of(o.Kind + " " + name), glyph.Role.Of("  " + string(o.Action))}}
	switch {
	case o.Drift:
		row.Note = Caution.Of("drift: it was deleted")
	case o.Reason != "":
		row.Note = Faint.Of(o.Reason)
	}
	return row
}

// Objects shows each object's changes, after those that several share. New objects
// and long changes to CRDs start folded.
func Objects(r *plan.Release) []Row {
	repeats, rest := separateRepeats(r.Objects)
	rows := repeatRows(r, repeats, rest)
	for i, o := range rest {
		if len(o.Fields) == 0 && len(r.Objects[i].Fields) > 0 {
			continue
		}
		row := withFields(ObjectLine(r, o), o.Fields, o.Action == plan.Create)
		row.Folded = row.Folded || o.IsCRD() && len(row.Children) > maxOpenCRDRows
		rows = append(rows, row)
	}
	return rows
}

// Hooks lists the hooks that will run, in order, with what changed in each. New
// ones, and those in which only labels change, start folded.
func Hooks(r *plan.Release) []Row {
	rows := make([]Row, len(r.Hooks))
	for i, hook := range r.Hooks {
		isNew := slices.ContainsFunc(hook.Fields, func(f plan.Field) bool { return f.Op == diff.OpAdd && f.Path.Is(diff.Fields("metadata")) })
		rows[i] = withFields(HookLine(hook), hook.Fields, isNew || r.Action == plan.Install)
		switch {
		case r.Action == plan.Install:
		case isNew:
			rows[i].Note = Faint.Of("new")
		case len(hook.Fields) > 0 && !slices.ContainsFunc(hook.Fields, func(f plan.Field) bool { return metadataSection(f.Path) != "labels" }):
			rows[i].Folded, rows[i].Note = true, Faint.Of("only labels change")
		}
	}
	return rows
}

// HookLine says when a hook runs.
func HookLine(hook plan.Hook) Row {
	return Row{Mark: Accent.Of("»"), Prose: true, Spans: []Span{Strong.Of(hook.Kind + " " + hook.Name), Accent.Of("  " + hook.Event)}}
}

func withFields(row Row, fields []plan.Field, isNew bool) Row {
	if isNew {
		row.Children, row.Folded = treeRows(fields, Added, fieldNote), len(fields) > 0
	} else {
		// Drift stands apart, after what the manifest changes.
		intended := slices.DeleteFunc(slices.Clone(fields), func(f plan.Field) bool { return f.Drift })
		drifted := slices.DeleteFunc(slices.Clone(fields), func(f plan.Field) bool { return !f.Drift })
		row.Children = append(pathRows(intended), pathRows(drifted)...)
	}
	Indented(2, row.Children)
	return row
}

// FoldLabel returns what follows a folded row, to count what it hides.
func FoldLabel(row *Row) Span {
	if row.Gap {
		return Span{}
	}
	return Faint.Of("  ⋯ " + Count(len(row.Children), "line"))
}
