package tui

import (
	"fmt"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A pager scrolls and folds rows. It lays them out when they or its width
// change, and paints only what shows, so a keystroke costs the same on any diff.
type pager struct {
	rows []report.Row
	// toggled holds the rows that the user opened or closed.
	toggled  map[*report.Row]bool
	unfolded bool

	lines         []pagerLine
	width, height int
	top, cursor   int
	// hasCursor says whether keys move a cursor, or the page.
	hasCursor bool
}

type pagerLine struct {
	spans []report.Span
	// fold is the row that enter opens or closes here, and head its first line.
	fold *report.Row
	head int
}

func (p *pager) show(rows []report.Row) { p.rows, p.toggled, p.lines = rows, nil, nil }

func (p *pager) folded(row *report.Row) bool {
	return len(row.Children) > 0 && (row.Folded && !p.unfolded) != p.toggled[row]
}

func (p *pager) layOut(rows []report.Row, parent pagerLine) {
	for i := range rows {
		row, line := &rows[i], parent
		if len(row.Children) > 0 {
			line = pagerLine{fold: row, head: len(p.lines)}
		}
		folded := p.folded(row)
		if folded || !row.Gap {
			for _, line.spans = range wrap(row, folded, p.width-2) {
				p.lines = append(p.lines, line)
			}
		}
		if !folded {
			p.layOut(row.Children, line)
		}
	}
}

func (p *pager) settle() {
	if p.lines == nil && p.width > 0 {
		p.layOut(p.rows, pagerLine{})
	}
	p.cursor = max(min(p.cursor, len(p.lines)-1), 0)
	if p.hasCursor {
		p.top = max(min(p.top, p.cursor), p.cursor-p.height+1)
	}
	p.top = max(min(p.top, len(p.lines)-p.height), 0)
}

func (p *pager) view(c canvas, width, height int, withCursor bool) []string {
	if width != p.width {
		p.lines = nil
	}
	if withCursor && !p.hasCursor {
		p.cursor = max(min(p.cursor, p.top+height-1), p.top)
	}
	p.width, p.height, p.hasCursor = width, height, withCursor
	p.settle()

	var painted []string
	for i := p.top; i < min(p.top+height, len(p.lines)); i++ {
		painted = append(painted, c.line(width, append([]report.Span{pointer(withCursor && i == p.cursor)}, p.lines[i].spans...)...))
	}
	return painted
}

// pointer marks the cursor with a glyph, since NO_COLOR also strips reverse.
func pointer(here bool) report.Span {
	if here {
		return report.Selected.Of("▸")
	}
	return space(1)
}

func (p *pager) position() string {
	if len(p.lines) <= p.height {
		return ""
	}
	return fmt.Sprintf(" %d–%d of %d ", p.top+1, min(p.top+p.height, len(p.lines)), len(p.lines))
}

// press handles the keys that scroll and fold, and reports whether it did.
func (p *pager) press(pressed tea.KeyMsg) bool {
	p.settle()
	page := max(p.height-2, 1)
	switch {
	case key.Matches(pressed, keys.up):
		p.step(-1)
	case key.Matches(pressed, keys.down):
		p.step(1)
	case key.Matches(pressed, keys.pageUp):
		p.scroll(-page)
	case key.Matches(pressed, keys.pageDown):
		p.scroll(page)
	case key.Matches(pressed, keys.top):
		p.scroll(-len(p.lines))
	case key.Matches(pressed, keys.bottom):
		p.scroll(len(p.lines))
	case key.Matches(pressed, keys.unfoldAll):
		p.unfolded, p.toggled, p.lines = !p.unfolded, nil, nil
	case key.Matches(pressed, keys.fold) && p.hasCursor:
		p.toggle()
	default:
		return false
	}
	return true
}

func (p *pager) step(by int) {
	if p.hasCursor {
		p.cursor += by
	} else {
		p.scroll(by)
	}
}

func (p *pager) scroll(by int) { p.top, p.cursor = p.top+by, p.cursor+by }

func (p *pager) toggle() {
	if len(p.lines) == 0 || p.lines[p.cursor].fold == nil {
		return
	}
	if p.toggled == nil {
		p.toggled = map[*report.Row]bool{}
	}
	line := p.lines[p.cursor]
	p.toggled[line.fold], p.cursor, p.lines = !p.toggled[line.fold], line.head, nil
}
