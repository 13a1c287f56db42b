package report

import (
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

func editRows(edits []diff.Edit) []Row {
	var rows []Row
	take := func(op diff.Op) (lines []string) {
		for len(edits) > 0 && edits[0].Op == op {
			lines = append(lines, edits[0].Text)
			edits = edits[1:]
		}
		return lines
	}
	for len(edits) > 0 {
		kept := take("")
		rows = append(rows, contextRows(kept, len(rows) == 0, len(edits) == 0)...)
		removed := take(diff.OpRemove)
		rows = append(rows, replacementRows(removed, take(diff.OpAdd))...)
	}
	return rows
}

// contextRows folds the middle of a run of unchanged lines. The first line of a
// field is its key, and stays.
func contextRows(lines []string, first, last bool) []Row {
	rows := markedRows(Faint, lines)
	head, tail := contextLines, contextLines
	if first {
		head = 1
	}
	if last {
		tail = 0
	}
	if len(rows) <= head+tail+1 {
		return rows
	}
	hidden := rows[head : len(rows)-tail]
	fold := gap(2, Count(len(hidden), "unchanged line"), hidden)
	return slices.Replace(slices.Clone(rows), head, len(rows)-tail, fold)
}

var (
	marks = map[Role]Span{Added: {Added, "+"}, Removed: {Removed, "-"}}
	sides = map[Role]Side{Added: After, Removed: Before, Faint: Both, Plain: Both}
)

func diffRow(role Role, indent int, text string) Row {
	return Row{Mark: marks[role], Side: sides[role], Indent: indent, Spans: []Span{role.Of(text)}}
}

func markedRows(role Role, lines []string) []Row {
	rows := make([]Row, len(lines))
	for i, line := range lines {
		text := strings.TrimLeft(line, " ")
		rows[i] = diffRow(role, len(line)-len(text), text)
	}
	return rows
}

// maxHighlighted is the size of two lines in which nobody would look for a word.
const maxHighlighted = 64 << 10

// replacementRows highlights the changed words where lines pair up.
func replacementRows(removed, added []string) []Row {
	before, after := markedRows(Removed, removed), markedRows(Added, added)
	for i := 0; i < len(before) && len(before) == len(after); i++ {
		if len(removed[i])+len(added[i]) > maxHighlighted {
			continue
		}
		words := diff.Words(removed[i][before[i].Indent:], added[i][after[i].Indent:])
		if slices.ContainsFunc(words, func(w diff.Edit) bool { return w.Op == "" && len(w.Text) > 1 }) {
			before[i].Spans = wordSpans(words, diff.OpRemove, Removed, RemovedWord)
			after[i].Spans = wordSpans(words, diff.OpAdd, Added, AddedWord)
		}
	}
	return append(before, after...)
}

func wordSpans(words []diff.Edit, side diff.Op, kept, changed Role) []Span {
	var spans []Span
	var run strings.Builder
	role := kept
	flush := func(next Role) {
		if next != role {
			spans = append(spans, role.Of(run.String()))
			role = next
			run.Reset()
		}
	}
	for _, word := range words {
		switch word.Op {
		case "":
			flush(kept)
		case side:
			flush(changed)
		default:
			continue
		}
		run.WriteString(word.Text)
	}
	spans = append(spans, role.Of(run.String()))
	// One character between two changes, as in a version, is part of them.
	for i := 1; i < len(spans)-1; i++ {
		if spans[i].Role == kept && len(spans[i].Text) == 1 {
			spans[i].Role = changed
		}
	}
	return spans
}
