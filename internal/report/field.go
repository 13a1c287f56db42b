package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

const (
	// contextLines is how many unchanged lines stay visible beside a change.
	contextLines = 2
	// maxOpenLine is the length in bytes above which a line of an object, such as a
	// dashboard's JSON, folds its field.
	maxOpenLine = 2000
)

// fieldRows shows a field's old and new value as a diff of lines.
func fieldRows(f plan.Field, note Span) []Row {
	label := "-"
	if last := f.Path[len(f.Path)-1]; !last.IsItem {
		label = stepLabel(last)
	}
	var from, to []string
	if f.Op != diff.OpAdd {
		from = yamlLines(label, f.From)
	}
	if f.Op != diff.OpRemove {
		to = yamlLines(label, f.To)
	}
	rows := editRows(diff.Lines(from, to))
	if slices.Equal(from, to) { // What differs is masked.
		rows = append(markedRows(Removed, from), markedRows(Added, to)...)
	}
	noted := slices.IndexFunc(rows, func(r Row) bool { return r.Mark.Role == Added })
	rows[max(noted, 0)].Note = note
	for i := range rows {
		rows[i].Value = &f
	}
	return rows
}

// treeRows shows fields below the keys that lead to them, as in a values file.
// The keys take the role of parents.
func treeRows(fields []plan.Field, parents Role, note func(plan.Field) Span) []Row {
	var rows []Row
	var shown diff.Path
	for _, f := range fields {
		parent := f.Path[:len(f.Path)-1]
		for depth, step := range parent {
			if depth < len(shown) && shown[:depth+1].Is(parent[:depth+1]) {
				continue
			}
			rows = append(rows, diffRow(parents, 2*depth, stepLabel(step)))
		}
		shown = parent
		rows = append(rows, Indented(2*len(parent), fieldRows(f, note(f)))...)
	}
	return rows
}

func stepLabel(step diff.Step) string {
	switch {
	case !step.IsItem:
		return scalarText(step.Field) + ":"
	case step.Key != "":
		return "- " + step.Key + ": " + scalarText(step.Name)
	default:
		return "- # item " + strconv.Itoa(step.Index)
	}
}

// pathRows shows fields below one line with their parent's path, since objects
// nest too deeply for a narrow screen.
func pathRows(fields []plan.Field) []Row {
	var rows []Row
	var shown string
	for _, f := range fields {
		parent := f.Path[:len(f.Path)-1].String()
		var indent int
		if parent != "" {
			indent = 2
			if parent != shown {
				rows = append(rows, Line(Faint.Of(strings.ReplaceAll(parent, `\.`, ".")+":")))
			}
		}
		shown = parent
		rows = append(rows, Indented(indent, foldLongLines(f, fieldRows(f, fieldNote(f))))...)
	}
	return rows
}

var opMarks = map[diff.Op]Span{diff.OpAdd: {Added, "+"}, diff.OpRemove: {Removed, "-"}, diff.OpChange: {Changed, "~"}}

func foldLongLines(f plan.Field, rows []Row) []Row {
	var longest int
	for _, row := range rows {
		longest = max(longest, len(noColor.Paint(row.Spans...)))
	}
	if longest <= maxOpenLine {
		return rows
	}
	mark := opMarks[f.Op]
	label := []Span{
		mark.Role.Of(stepLabel(f.Path[len(f.Path)-1])),
		Faint.Sprintf("  ⋯ %s of up to %d kB", Count(len(rows), "line"), longest/1000),
	}
	return []Row{{Mark: mark, Spans: label, Prose: true, Note: fieldNote(f), Children: rows, Folded: true, Gap: true}}
}

func fieldNote(f plan.Field) Span {
	switch {
	case !f.Drift:
		return Span{}
	case f.Manager != "":
		return Caution.Of("drift, by " + f.Manager)
	}
	return Caution.Of("drift")
}
