package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// wrap lays a row out in lines of at most width cells. Nothing is cut off.
func wrap(row *report.Row, folded bool, width int) [][]report.Span {
	shown := *row
	shown.Indent = min(row.Indent, width/2)
	margin := shown.Margin()
	room := width - widthOf(margin)

	spans := row.Spans
	if folded {
		spans = append(slices.Clip(spans), report.FoldLabel(row))
	}
	lines := breakSpans(spans, room, row.Prose)
	if note := []report.Span{row.Note}; row.Note.Text != "" {
		last := len(lines) - 1
		if gap := room - widthOf(lines[last]) - widthOf(note); gap >= 2 {
			lines[last] = append(slices.Clip(lines[last]), space(gap), row.Note)
		} else {
			for _, part := range breakSpans(note, room, false) {
				lines = append(lines, append([]report.Span{space(room - widthOf(part))}, part...))
			}
		}
	}
	for i := range lines {
		lines[i] = slices.Concat(margin, lines[i])
		margin = []report.Span{space(widthOf(margin))}
	}
	return lines
}

func breakSpans(spans []report.Span, width int, betweenWords bool) [][]report.Span {
	if widthOf(spans) <= width {
		return [][]report.Span{spans}
	}
	lines := [][]report.Span{nil}
	var used int
	for _, span := range spans {
		for rest := span.Text; rest != ""; {
			part, cells := fit(rest, width-used)
			at := strings.LastIndexByte(part, ' ')
			if betweenWords && len(part) < len(rest) && (at >= 0 || used > 0) {
				part = part[:at+1]
			}
			last := len(lines) - 1
			lines[last] = append(lines[last], report.Span{Role: span.Role, Text: part})
			used += cells
			if rest = rest[len(part):]; rest != "" {
				lines = append(lines, nil)
				used = 0
			}
		}
	}
	return lines
}

// fit returns the start of text that takes at most width cells.
func fit(text string, width int) (part string, cells int) {
	var n int
	for n < len(text) {
		cluster, w := ansi.FirstGraphemeCluster(text[n:], ansi.GraphemeWidth)
		if cells+w > width {
			break
		}
		n += len(cluster)
		cells += w
	}
	return text[:n], cells
}

// cutMiddle shortens a name to width cells. It keeps both ends, since names often
// differ only at one.
func cutMiddle(name string, width int) string {
	total := ansi.StringWidth(name)
	if total <= width {
		return name
	}
	head, cells := fit(name, (width-1)/2)
	return head + "…" + ansi.TruncateLeft(name, total-(width-1-cells), "")
}
