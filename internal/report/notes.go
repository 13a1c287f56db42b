package report

import (
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/notes"
)

func splitNotes(r *plan.Release) (advice, changelog []notes.Note) {
	first := slices.IndexFunc(r.UpgradeNotes, func(n notes.Note) bool { return n.Changelog })
	if first < 0 {
		return r.UpgradeNotes, nil
	}
	return r.UpgradeNotes[:first], r.UpgradeNotes[first:]
}

// UpgradeNotes has a fold for each piece of the authors' advice, which shows how it begins,
// and one for their changelog.
func UpgradeNotes(r *plan.Release) (rows []Row) {
	advice, changelog := splitNotes(r)
	for _, note := range advice {
		row := noteRow(note)
		row.Folded = true
		row.Spans = append(row.Spans, Plain.Of(": "+opening(note.Text)))
		rows = append(rows, row)
	}
	if len(changelog) > 0 {
		fold := Prose(noteGlyph, Strong.Of("Changelog"), Plain.Of(": "+versionSpan(changelog)))
		for _, note := range changelog {
			row := noteRow(note)
			text := row.Children
			row.Children = nil
			fold.Children = append(append(fold.Children, row), text...)
		}
		fold.Folded = true
		Indented(2, fold.Children)
		rows = append(rows, fold)
	}
	return rows
}

var noteGlyph = Accent.Of("¶")

func noteRow(note notes.Note) Row {
	row := Prose(noteGlyph, Strong.Of(note.Heading))
	row.Note, row.Children = Faint.Of(note.File), Paragraph(Plain, 2, note.Text)
	return row
}

// opening returns the first words of a text.
func opening(text string) string {
	const most = 70
	var words []string
	var length int
	for word := range strings.FieldsSeq(text) {
		if length += len(word) + 1; length > most {
			return strings.Join(append(words, "…"), " ")
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func versionsOf(all []notes.Note) (versions []string) {
	for _, note := range all {
		versions = append(versions, note.Version)
	}
	return slices.Compact(versions)
}

func versionSpan(all []notes.Note) string {
	versions := versionsOf(all)
	if len(versions) == 1 {
		return versions[0]
	}
	return Count(len(versions), "version") + ", " + versions[0] + " to " + versions[len(versions)-1]
}

// notesLine says in one row which upgrade notes apply.
func notesLine(r *plan.Release) []Row {
	const mostNamed = 6
	var parts []string
	advice, changelog := splitNotes(r)
	if versions := versionsOf(advice); len(versions) > mostNamed {
		parts = append(parts, "upgrade notes for "+versionSpan(advice))
	} else if len(versions) > 0 {
		parts = append(parts, "upgrade notes for "+strings.Join(versions, ", "))
	}
	if len(changelog) > 0 {
		parts = append(parts, "a changelog of "+versionSpan(changelog))
	}
	if parts == nil {
		return nil
	}
	return []Row{Prose(noteGlyph, Plain.Of("The chart has "+strings.Join(parts, ", and ")+"."))}
}
