package tui

import (
	"fmt"
	"regexp"
	"slices"
	"time"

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
	seek int
	// wanted is a row to put at the top then, with the cursor on it.
	wanted *report.Row
	// wantedBelow is one of its children, which gets the cursor instead.
	wantedBelow   *report.Row
	width, height int
	top, cursor   int
	// hasCursor says whether keys move a cursor, or the page.
	hasCursor bool
	// requested says that load has been called.
	requested bool
	// failed is when what was requested ended in an error.
	failed time.Time
}

type pagerLine struct {
	spans []report.Span
	row   *report.Row
	// fold is the row that enter opens or closes here, and head its first line.
	fold *report.Row
	head int
}

func (p *pager) show(rows []report.Row) {
	p.rows = rows
	p.toggled, p.lines = nil, nil
	p.search(nil)
}

// load reads rows in the background, and shows them or the error.
func (p *pager) load(m *model, read func() ([]report.Row, error)) tea.Cmd {
	p.requested, p.failed = true, time.Time{}
	return m.background(func() callback {
		rows, err := read()
		return func() tea.Cmd {
			if p.show(rows); err != nil {
				p.fail(err, m.now)
			}
			return nil
		}
	})
}

func (p *pager) fail(err error, now time.Time) {
	p.show(report.Paragraph(report.Danger, 0, err.Error()))
	p.failed = now
}

// due reports whether its rows are to be read: for the first time, or a while after a failure.
func (p *pager) due(now time.Time) bool {
	const retryAfter = 3 * time.Second
	return !p.requested || !p.failed.IsZero() && now.Sub(p.failed) > retryAfter
}

func (p *pager) folded(row *report.Row) bool {
	return len(row.Children) > 0 && (row.Folded && !p.unfolded) != p.toggled[row]
}

func (p *pager) flip(row *report.Row) {
	if p.toggled == nil {
		p.toggled = map[*report.Row]bool{}
	}
	p.toggled[row] = !p.toggled[row]
	p.lines = nil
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
		row := &rows[0]
		line := parent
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
	continues := n > 0 && isChange(p.lines[n-1].row) && p.lines[n-1].row.Value == row.Value
	closedObject := row.Side == 0 && row.Mark.Text != "" && (len(row.Children) == 0 || p.folded(row))
	if isChange(row) && !continues || closedObject {
		p.changeStops = append(p.changeStops, n)
	}
	line.row = row
	for _, line.spans = range lines {
		p.lines = append(p.lines, line)
	}
}

func isChange(row *report.Row) bool { return row.Side == report.Before || row.Side == report.After }

// update lays the rows out if need be, and keeps the cursor within them and in view.
func (p *pager) update() {
	if p.lines == nil && p.width > 0 {
		p.changeStops, p.matchStops = nil, nil
		p.layOut(p.rows, pagerLine{})
	}
	if p.seek != 0 && p.width > 0 {
		p.hasCursor = true
		p.cursor = -1
		p.jump(p.matchStops, p.seek > 0)
		p.seek = 0
	}
	if p.wanted != nil && p.width > 0 {
		p.cursor = slices.IndexFunc(p.lines, func(line pagerLine) bool { return line.row == p.wanted })
		p.top, p.hasCursor, p.wanted = p.cursor, true, nil
		if below := slices.IndexFunc(p.lines, func(line pagerLine) bool { return line.row == p.wantedBelow }); below > 0 {
			p.cursor, p.top = below, max(p.top, below-p.height/2)
		}
		p.wantedBelow = nil
	}
	p.cursor = clampIndex(p.cursor, len(p.lines))
	if p.hasCursor {
		p.top = max(min(p.top, p.cursor), p.cursor-p.height+1)
	}
	p.top = max(min(p.top, len(p.lines)-p.height), 0)
}

// goTo opens the first outermost row that matches, and moves to it. Without one it moves to the top.
func (p *pager) goTo(matches func(*report.Row) bool) {
	p.top, p.cursor = 0, 0
	for i := range p.rows {
		if row := &p.rows[i]; matches(row) {
			if p.folded(row) {
				p.flip(row)
			}
			p.wanted = row
			return
		}
	}
}

// goBelow goes on from the row that goTo has found to its first child that matches, if there is one.
func (p *pager) goBelow(matches func(*report.Row) bool) {
	for i := 0; p.wanted != nil && i < len(p.wanted.Children); i++ {
		if child := &p.wanted.Children[i]; matches(child) {
			p.wantedBelow = child
			return
		}
	}
}

// next goes to the next match, or without a search to the next change. It reports
// whether there was one, short of going round.
func (p *pager) next(forward bool) bool {
	p.update()
	if !p.hasCursor && forward {
		p.cursor = p.top - 1
	}
	p.hasCursor = true
	from := p.cursor
	stops := p.changeStops
	if p.pattern != nil {
		stops = p.matchStops
	}
	p.jump(stops, forward)
	return p.cursor != from && (p.cursor > from) == forward
}

// row returns the row under the cursor, if there is a cursor.
func (p *pager) row() *report.Row {
	p.update()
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
	p.width, p.height = width, height
	p.hasCursor = withCursor
	p.update()

	var painted []string
	for i := p.top; i < min(p.top+height, len(p.lines)); i++ {
		spans := highlight(p.lines[i].spans, p.pattern)
		painted = append(painted, c.line(1, pointer(withCursor && i == p.cursor))+c.line(width-1, spans...))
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
func (p *pager) press(pressed keyPress) bool {
	p.update()
	page := max(p.height-2, 1)
	switch {
	case pressed.is(keyUp):
		p.step(-1)
	case pressed.is(keyDown):
		p.step(1)
	case pressed.is(keyPageUp):
		p.scroll(-page)
	case pressed.is(keyPageDown):
		p.scroll(page)
	case pressed.is(keyTop):
		p.scroll(-len(p.lines))
	case pressed.is(keyBottom):
		p.scroll(len(p.lines))
	case pressed.is(keyUnfoldAll):
		p.unfolded = !p.unfolded
		p.toggled, p.lines = nil, nil
	case pressed.is(keyFold) && p.hasCursor:
		p.toggle()
	default:
		return false
	}
	return true
}

func (p *pager) step(by int) {
	p.cursor += by
	if !p.hasCursor {
		p.top += by
	}
}

func (p *pager) scroll(by int) {
	p.top += by
	p.cursor += by
}

func (p *pager) toggle() {
	if len(p.lines) > 0 && p.lines[p.cursor].fold != nil {
		line := p.lines[p.cursor]
		p.flip(line.fold)
		p.cursor = line.head
	}
}
