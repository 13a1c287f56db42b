package tui

import (
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// minSplitWidth is the narrowest pane in which two sides can be read.
const minSplitWidth = 48

// takeSides takes from rows one unchanged line of a diff, or a run of removed
// lines with the added ones of the same field that follow.
func takeSides(rows []report.Row) (before, after []report.Row, taken int) {
	run := func(side report.Side) []report.Row {
		start := taken
		for taken < len(rows) && rows[taken].Side == side && rows[taken].Value == rows[0].Value {
			taken++
		}
		return rows[start:taken]
	}
	if rows[0].Side == report.Both {
		return rows[:1], rows[:1], 1
	}
	before = run(report.Before)
	after = run(report.After)
	return before, after, taken
}

// sideBySide lays the n-th old row out beside the n-th new one.
func sideBySide(before, after []report.Row, n, width int) (lines [][]report.Span, row *report.Row) {
	half := (width - 1) / 2
	var left, right [][]report.Span
	if n < len(before) {
		row = &before[n]
		left = wrap(row, false, half-1)
	}
	if n < len(after) {
		row = &after[n]
		right = wrap(row, false, width-half-1)
	}
	lines = make([][]report.Span, max(len(left), len(right)))
	copy(lines, left)
	for i, line := range lines {
		lines[i] = append(line, space(half-widthOf(line)), report.Faint.Of("│"))
	}
	for i, line := range right {
		lines[i] = append(lines[i], line...)
	}
	return lines, row
}
