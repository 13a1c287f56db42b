package report

import (
	"fmt"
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

// fieldRows shows a field as a whole.
func fieldRows(f plan.Field, note Span) []Row { return partRows(wholePart(&f), note) }

// partRows shows one part in whichever way reads best.
func partRows(p part, note Span) []Row {
	if p.moves != nil {
		return annotate(moveRows(p), p, note)
	}
	rows := lineRows(p)
	if structured := documentRows(p, rows); structured != nil {
		rows = structured
		rows[0].Note = joinNotes(rows[0].Note, note)
		note = Span{}
	}
	return annotate(rows, p, note)
}

// lineRows shows an old and a new value as a diff of lines.
func lineRows(p part) []Row {
	label := "-"
	if n := len(p.Path); n > 0 && !p.Path[n-1].IsItem {
		label = stepLabel(p.Path[n-1])
	}
	flow := p.refined && p.Op != diff.OpChange
	var from, to []string
	if p.Op != diff.OpAdd {
		from = yamlLines(label, p.From, flow)
	}
	if p.Op != diff.OpRemove {
		to = yamlLines(label, p.To, flow)
	}
	if slices.Equal(from, to) { // What differs is masked.
		return append(markedRows(Removed, from), markedRows(Added, to)...)
	}
	return editRows(diff.Lines(from, to))
}

// annotate ties rows to their field, and puts the notes on the first new line.
func annotate(rows []Row, p part, note Span) []Row {
	noted := &rows[max(0, slices.IndexFunc(rows, func(r Row) bool { return r.Mark.Role == Added }))]
	noted.Note = joinNotes(noted.Note, joinNotes(Faint.Of(p.remark), note))
	for i := range rows {
		rows[i].Value = p.field
	}
	return rows
}

// joinNotes keeps the role of the second note, which may be a caution.
func joinNotes(first, second Span) Span {
	switch {
	case second.Text == "":
		if first.Text == "" {
			return Span{}
		}
		return first
	case first.Text == "":
		return second
	}
	return Span{second.Role, first.Text + "; " + second.Text}
}

// treeRows shows fields below the keys that lead to them, as in a values file.
// The keys take the role of parents.
func treeRows(fields []plan.Field, parents Role, note func(plan.Field) Span) []Row {
	var rows []Row
	var shown diff.Path
	for _, p := range partsOf(fields) {
		parent := p.parent()
		for depth, step := range parent {
			if depth < len(shown) && shown[:depth+1].Is(parent[:depth+1]) {
				continue
			}
			row := diffRow(parents, 2*depth, stepLabel(step))
			if p.hint != "" && depth == p.hintDepth {
				row.Note = Faint.Of(p.hint)
			}
			rows = append(rows, row)
		}
		shown = parent
		rows = append(rows, Indented(2*len(parent), partRows(p, note(*p.field)))...)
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

// pathRows shows parts below one line with their parent's path, since objects
// nest too deeply for a narrow screen.
func pathRows(parts []part, note func(plan.Field) Span) []Row {
	var rows []Row
	var shown, hinted string
	for _, p := range parts {
		parent := p.parentText()
		var indent int
		if parent != "" {
			indent = 2
			if parent != shown {
				head := Line(Faint.Of(parent + ":"))
				if p.hint != "" && (p.hint != hinted || !strings.HasPrefix(parent, shown)) {
					head.Note = Faint.Of(p.hint)
				}
				rows = append(rows, head)
			}
		}
		shown, hinted = parent, p.hint
		rows = append(rows, Indented(indent, foldLongLines(p, partRows(p, note(*p.field)), note(*p.field)))...)
	}
	return rows
}

var opMarks = map[diff.Op]Span{diff.OpAdd: {Added, "+"}, diff.OpRemove: {Removed, "-"}, diff.OpChange: {Changed, "~"}}

func longestLine(rows []Row) (bytes int) {
	for _, row := range rows {
		bytes = max(bytes, len(noColor.Paint(row.Spans...)))
	}
	return bytes
}

func foldLongLines(p part, rows []Row, note Span) []Row {
	longest := longestLine(rows)
	if longest <= maxOpenLine {
		return rows
	}
	folded := foldPart(p, fmt.Sprintf("%s of up to %d kB", Count(len(rows), "line"), longest/1000), rows)
	folded.Note = note
	return []Row{folded}
}

// foldPart returns a row with a part's key, which stands in for its rows.
func foldPart(p part, summary string, rows []Row) Row {
	mark := opMarks[p.Op]
	label := []Span{mark.Role.Of(p.label()), Faint.Of("  ⋯ " + summary)}
	return Row{Mark: mark, Spans: label, Prose: true, Children: rows, Folded: true, Gap: true}
}

func noNote(plan.Field) Span { return Span{} }

func fieldNote(f plan.Field) Span {
	switch {
	case !f.Drift:
		return Span{}
	case f.Manager != "":
		return Caution.Of("drift, by " + f.Manager)
	}
	return Caution.Of("drift")
}
