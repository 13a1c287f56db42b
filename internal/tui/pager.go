package tui

import (
	"fmt"
	"regexp"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A pager scrolls, folds and searches rows. It lays them out when they or its
// width change, and paints only what shows, so a keystroke costs the same on any
// diff.
type pager struct {
	rows []report.Row
	// toggled holds the rows that the user opened or closed.
	toggled         map[*report.Row]bool
	unfolded, split bool
	pattern         *regexp.Regexp
	matches         map[*report.Row]bool

	lines []pagerLine
	// changeStops and matchStops are the lines that n goes to.
	changeStops, matchStops []int
	// seek moves the cursor to the first match, or if negative to the last, once
	// the lines are laid out.
	seek          int
	width, height int
	top, cursor   int
	// hasCursor says whether keys move a cursor, or the page.
	hasCursor bool
}

type pagerLine struct {
	spans []report.Span
	row   *report.Row
	// fold is the row that enter opens or closes here, and head its first line.
	fold *report.Row
	head int
}

func (p *pager) show(rows []report.Row) {
	p.rows, p.toggled, p.lines, p.pattern, p.matches = rows, nil, nil, nil, nil
}

func (p *pager) setSplit(split bool) {
	if split != p.split {
		p.split, p.lines = split, nil
	}
}

func (p *pager) folded(row *report.Row) bool {
	return len(row.Children) > 0 && (row.Folded && !p.unfolded) != p.toggled[row]
}

func (p *pager) flip(row *report.Row) {
	if p.toggled == nil {
		p.toggled = map[*report.Row]bool{}
	}
	p.toggled[row], p.lines = !p.toggled[row], nil
}

func (p *pager) layOut(rows []report.Row, parent pagerLine) {
	for len(rows) > 0 {
		if p.split && p.width >= minSplitWidth && rows[0].Side != 0 {
			before, after, taken := takeSides(rows)
			for n := range max(len(before), len(after)) {
				lines, row := sideBySide(before, after, n, p.width-2)
				p.addLines(lines, row, parent, p.matches[row] || n < len(before) && p.matches[&before[n]])
			}
			rows = rows[taken:]
			continue
		}
		row, line := &rows[0], parent
		if len(row.Children) > 0 {
			line = pagerLine{fold: row, head: len(p.lines)}
		}
		folded := p.folded(row)
		if folded || !row.Gap {
			p.addLines(wrap(row, folded, p.width-2), row, line, p.matches[row])
		}
		if !folded {
			p.layOut(row.Children, line)
		}
		rows = rows[1:]
	}
}

func (p *pager) addLines(lines [][]report.Span, row *report.Row, line pagerLine, matches bool) {
	n := len(p.lines)
	if matches {
		p.matchStops = append(p.matchStops, n)
	}
	// A change starts at its first line, or at an object that has no lines open.
	isChange := row.Side == report.Before || row.Side == report.After
	continues := n > 0 && (p.lines[n-1].row.Side == report.Before || p.lines[n-1].row.Side == report.After) && p.lines[n-1].row.Value == row.Value
	if isChange && !continues || row.Side == 0 && row.Mark.Text != "" && (len(row.Children) == 0 || p.folded(row)) {
		p.changeStops = append(p.changeStops, n)
	}
	line.row = row
	for _, line.spans = range lines {
		p.lines = append(p.lines, line)
	}
}

func (p *pager) settle() {
	if p.lines == nil && p.width > 0 {
		p.changeStops, p.matchStops = nil, nil
		p.layOut(p.rows, pagerLine{})
	}
	if p.seek != 0 && p.width > 0 {
		p.hasCursor, p.cursor = true, -1
		p.jump(p.matchStops, p.seek > 0)
		p.seek = 0
	}
	p.cursor = max(min(p.cursor, len(p.lines)-1), 0)
	if p.hasCursor {
		p.top = max(min(p.top, p.cursor), p.cursor-p.height+1)
	}
	p.top = max(min(p.top, len(p.lines)-p.height), 0)
}

// next goes to the next match, or without a search to the next change. It reports
// whether there was one, short of going round.
func (p *pager) next(forward bool) bool {
	p.settle()
	if !p.hasCursor && forward {
		p.cursor = p.top - 1
	}
	p.hasCursor = true
	from, stops := p.cursor, p.changeStops
	if p.pattern != nil {
		stops = p.matchStops
	}
	p.jump(stops, forward)
	return p.cursor != from && (p.cursor > from) == forward
}

// row returns the row under the cursor, if there is a cursor.
func (p *pager) row() *report.Row {
	p.settle()
	if !p.hasCursor || len(p.lines) == 0 {
		return nil
	}
	return p.lines[p.cursor].row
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
		painted = append(painted, c.line(width, append([]report.Span{pointer(withCursor && i == p.cursor)}, highlight(p.lines[i].spans, p.pattern)...)...))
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
	if len(p.lines) > 0 && p.lines[p.cursor].fold != nil {
		line := p.lines[p.cursor]
		p.flip(line.fold)
		p.cursor = line.head
	}
}
