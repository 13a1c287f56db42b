package tui

import (
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A column of a table gives way, when room is short, down to its least width.
type column struct {
	heading string
	cell    func(report.LiveCells) report.Span
	// least is 0 for one that never shrinks.
	least int
	// optional columns go before any other shrinks.
	optional bool
}

// fitColumns returns the width of each column within a total, and the gap between two. A width of 0 drops it.
func fitColumns(columns []column, wanted []int, total int) (widths []int, gap int) {
	widths, gap = slices.Clone(wanted), 2
	excess := func() int {
		used := -gap
		for _, width := range widths {
			if width > 0 {
				used += width + gap
			}
		}
		return used - total
	}
	for i, c := range columns {
		if c.optional && excess() > 0 {
			widths[i] = 0
		}
	}
	if excess() > 0 {
		gap = 1
	}
	for excess() > 0 {
		slackest, slack := -1, 0
		for i, c := range columns {
			if c.least > 0 && widths[i]-c.least > slack {
				slackest, slack = i, widths[i]-c.least
			}
		}
		if slackest < 0 {
			break
		}
		widths[slackest]--
	}
	return widths, gap
}

// tableRow pads or cuts each cell to its column.
func tableRow(cells []report.Span, widths []int, gap int) []report.Span {
	var spans []report.Span
	for i, cell := range cells {
		if widths[i] > 0 {
			cell.Text = cutMiddle(cell.Text, widths[i])
			spans = append(spans, cell, space(widths[i]-ansi.StringWidth(cell.Text)+gap))
		}
	}
	return spans[:len(spans)-1]
}
