package report

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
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
	row := Prose(glyph, Strong.Of(o.Kind+" "+o.NameIn(r.Namespace)), glyph.Role.Of("  "+string(o.Action)))
	row.Object = &o.Ref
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
		if len(o.Fields) == 0 && len(r.Objects[i].Fields) > 0 && len(o.AlsoDeletes) == 0 {
			continue
		}
		row := withFields(ObjectLine(r, o), o.Fields, o.Action == plan.Create)
		row.Folded = row.Folded || o.IsCRD() && len(row.Children) > maxOpenCRDRows
		rows = append(rows, row)
		rows = append(rows, Casualties(r, o.Ref.String(), o.AlsoDeletes)...)
	}
	return rows
}

// Casualties lists what Kubernetes deletes because of a write. They never fold.
func Casualties(r *plan.Release, cause string, refs []release.Ref) []Row {
	var rows []Row
	for _, ref := range refs {
		rows = append(rows, ObjectLine(r, plan.Object{Ref: ref, Action: plan.Delete, Reason: "through " + cause}))
	}
	return rows
}

// Hooks lists the hooks that will run, in order, with what changed in each. New
// ones, and those in which only labels change, start folded.
func Hooks(r *plan.Release) []Row {
	var rows []Row
	for _, hook := range r.Hooks {
		isNew := slices.ContainsFunc(hook.Fields, func(f plan.Field) bool {
			return f.Op == diff.OpAdd && f.Path.Is(diff.Fields("metadata"))
		})
		row := withFields(HookLine(hook), hook.Fields, isNew || r.Action == plan.Install)
		switch {
		case r.Action == plan.Install:
		case isNew:
			row.Note = Faint.Of("new")
		case len(hook.Fields) > 0 && !slices.ContainsFunc(hook.Fields, isNotLabel):
			row.Folded = true
			row.Note = Faint.Of("only labels change")
		}
		rows = append(rows, row)
		rows = append(rows, Casualties(r, hook.String(), hook.AlsoDeletes)...)
	}
	return rows
}

func isNotLabel(f plan.Field) bool { return metadataSection(f.Path) != "labels" }

// HookLine says when a hook runs.
func HookLine(hook plan.Hook) Row {
	spans := []Span{Strong.Of(hook.String()), Accent.Of("  " + hook.Event)}
	if hook.Replaces {
		spans = append(spans, Removed.Of("  replaces the live one"))
	}
	row := Prose(Accent.Of("»"), spans...)
	row.Object = &release.Ref{Kind: hook.Kind, Name: hook.Name}
	return row
}

func withFields(row Row, fields []plan.Field, isNew bool) Row {
	if isNew {
		row.Children = treeRows(fields, Added, fieldNote)
		row.Folded = len(fields) > 0
	} else {
		// Drift stands apart, after what the manifest changes.
		var intended, drifted []plan.Field
		for _, f := range fields {
			if f.Drift {
				drifted = append(drifted, f)
			} else {
				intended = append(intended, f)
			}
		}
		row.Children = slices.Concat(
			pathRows(partsOf(joinLists(intended)), fieldNote), pathRows(partsOf(drifted), fieldNote))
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
