package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

const (
	// minSideBySide is the narrowest window that has the details beside the list, and not below it.
	minSideBySide = 170
	// listFrame is the lines of the list that are no rows: its borders and headings.
	listFrame = 3
	// minDetailsHeight is the least height at which the details are worth showing below the list.
	minDetailsHeight = 6
)

// A browserLayout says where the list is. The details have the rest.
type browserLayout struct {
	// width and height are 0 if it does not show.
	width, height int
	// rows is how many releases it has room for, and top the first of them.
	rows, top int
}

// arrange lays the list out for a canvas. Below the list, the details take all once they have the focus.
func (l browserLayout) arrange(width, height, releases, cursor int, inDetails bool) browserLayout {
	switch {
	case releases > 0 && width >= minSideBySide:
		l.width, l.height = width*11/20, height
	case inDetails:
		l.width, l.height = 0, 0
		return l
	case releases == 0 || height < 2*minDetailsHeight:
		l.width, l.height = width, height
	default:
		l.width, l.height = width, min(releases+listFrame, height*3/5)
	}
	l.rows = l.height - listFrame
	l.top = scrolled(l.top, cursor, releases, l.rows)
	return l
}

// rowAt returns the index of the release at a cell of the window, or -1, and whether the cell is in the list.
func (l browserLayout) rowAt(x, y int) (index int, inList bool) {
	const firstRow = 3 // Below the header, the border and the headings.
	inList = x < l.width && y <= l.height
	if !inList || y < firstRow || y >= firstRow+l.rows {
		return -1, inList
	}
	return l.top + y - firstRow, true
}

func (b *Browser) view(c canvas) frame {
	f := frame{status: report.LiveTally(b.overview.Releases, c.now), hints: b.hints(c)}
	switch {
	case b.message != "":
		f.message = []report.Span{report.Caution.Of(b.message)}
	case b.overview.Problem != "" && len(b.releases) > 0:
		f.status = []report.Span{report.Danger.Of("out of date")}
		f.message = []report.Span{report.Danger.Of("The cluster does not answer: " + b.overview.Problem)}
	}
	if b.unread != "" {
		f.status = slices.Insert(f.status, 0, report.Caution.Of("manifest unread"), space(2))
	}
	b.layout = b.layout.arrange(c.width, c.height, len(b.releases), b.cursor, b.inDetails)
	list, details := c, c
	list.width, list.height = b.layout.width, b.layout.height
	if list.width > 0 {
		f.body = b.listPane(list)
	}
	switch {
	case list.height < c.height:
		details.height -= list.height
		f.body = append(f.body, b.detailPane(details)...)
	case list.width < c.width:
		details.width -= list.width
		for i, line := range b.detailPane(details) {
			f.body[i] += line
		}
	}
	return f
}

func (b *Browser) columns() []column {
	columns := []column{
		{heading: "NAMESPACE", cell: func(c report.LiveCells) report.Span { return c.Namespace }, least: 9},
		{heading: "NAME", cell: func(c report.LiveCells) report.Span { return c.Name }, least: 14},
		{heading: "REV", cell: func(c report.LiveCells) report.Span { return c.Revision }, optional: true},
		{heading: "STATUS", cell: func(c report.LiveCells) report.Span { return c.Status }, least: 8},
		{heading: "HEALTH", cell: func(c report.LiveCells) report.Span { return c.Health }, least: 11},
		{heading: "CHART", cell: func(c report.LiveCells) report.Span { return c.Chart }, least: 10},
		{heading: "APP", cell: func(c report.LiveCells) report.Span { return c.AppVersion }, least: 6},
		{heading: "AGE", cell: func(c report.LiveCells) report.Span { return c.Age }},
	}
	if !b.scope.Everywhere {
		return columns[1:]
	}
	return columns
}

func (b *Browser) listPane(c canvas) []string {
	title := []report.Span{report.Strong.Of("Releases in "), report.Accent.Of(b.scope.Namespace)}
	if b.scope.Everywhere {
		title[1] = report.Accent.Of("all namespaces")
	}
	if b.filter != "" {
		title = append(title, report.Strong.Of(", filter "), report.Accent.Of(b.filter))
	}
	if len(b.releases) == 0 {
		return c.page(&pager{rows: report.Paragraph(report.Plain, 0, b.whyEmpty())}, title...)
	}
	position := listPosition(b.cursor, len(b.releases), b.layout.rows)
	return c.box(c.width, !b.inDetails, title, b.table(c, c.width-2), position)
}

// table sizes its columns by the rows in sight, so that a key press costs the same in any list.
func (b *Browser) table(c canvas, width int) []string {
	const margin = 3 // The pointer, the glyph and a space.
	columns := b.columns()
	headings, wanted := make([]report.Span, len(columns)), make([]int, len(columns))
	for i, column := range columns {
		headings[i], wanted[i] = report.Faint.Of(column.heading), len(column.heading)
	}
	var glyphs []report.Span
	var rows [][]report.Span
	for n := b.layout.top; n < min(b.layout.top+b.layout.rows, len(b.releases)); n++ {
		cells := report.Live(b.releases[n], c.now)
		if n == b.cursor {
			cells.Name.Role = report.Selected
		}
		row := make([]report.Span, len(columns))
		for i, column := range columns {
			row[i] = column.cell(cells)
			wanted[i] = max(wanted[i], ansi.StringWidth(row[i].Text))
		}
		glyphs, rows = append(glyphs, cells.Glyph), append(rows, row)
	}
	widths, gap := fitColumns(columns, wanted, width-margin-1)
	lines := []string{c.line(width, slices.Insert(tableRow(headings, widths, gap), 0, space(margin))...)}
	for n, row := range rows {
		lead := []report.Span{pointer(b.layout.top+n == b.cursor), glyphs[n], space(1)}
		lines = append(lines, c.line(width, append(lead, tableRow(row, widths, gap)...)...))
	}
	return lines
}

func (b *Browser) whyEmpty() string {
	switch overview := b.overview; {
	case overview.Forbidden:
		return "You may not list the releases here. Press : and name a namespace in which you may.\n\n" + overview.Problem
	case overview.Problem != "":
		return "The cluster does not answer: " + overview.Problem
	case !overview.Listed:
		return "Asking the cluster…"
	case len(overview.Releases) > 0:
		return "No release matches the filter. esc ends it."
	case b.scope.Everywhere:
		return "The cluster has no Helm releases yet. One that is installed will show here."
	default:
		return "This namespace has no Helm releases. 0 shows all namespaces, and : goes to another."
	}
}

func (b *Browser) detailPane(c canvas) []string {
	r, inner := b.current(), c.width-2
	details := b.details.pager()
	lines := []string{c.line(inner, tabBar(b.details.tabLabels(), int(b.details.tab), inner)...)}
	lines = append(lines, details.view(c, inner, c.height-3, b.inDetails)...)
	title := []report.Span{
		report.Strong.Of(r.ID.String()),
		report.Plain.Of(strings.TrimRight("  "+r.Chart+" "+r.Version, " ")),
		report.Faint.Sprintf("  revision %d", r.Revision),
	}
	if r.AppliedBy != "" {
		title = append(title, report.Faint.Of(", by "+r.AppliedBy))
	}
	return c.box(c.width, b.inDetails, title, lines, details.position())
}

// hints offers only the actions that can be done, the most pressing first.
func (b *Browser) hints(c canvas) []hint {
	list, r := keyBack.hint("list"), b.current()
	var hints []hint
	switch {
	case r == nil:
		hints = []hint{keyEverywhere.hint("all namespaces"), keyNamespace.hint("namespace")}
	case b.inDetails && b.details.pattern != nil:
		hints = []hint{keyNext.hint("next match"), keyPrevious.hint("previous"), keyBack.hint("end the search")}
	case b.inDetails && b.details.tab == liveHistoryTab:
		hints = []hint{list, keyOpen.hint("its diff"), keyMark.hint("mark two"), keyRollBack.hint("revert to it")}
		return append(hints, keyHelp.hint("help"), quitHint)
	case b.inDetails && b.details.tab == liveValuesTab:
		hints = []hint{list, keyComputed.hint("computed"), keyFind.hint("search")}
	case b.inDetails:
		hints = []hint{list, keyFind.hint("search")}
	default:
		hints = []hint{{"enter", "open"}, keyFind.hint("filter")}
	}
	for _, a := range actions() {
		if a.whyNot(b, c.now) == "" {
			hints = append(hints, hint{a.keys[0], a.word})
		}
	}
	return append(hints, keyNextTab.hint("view"), keyHelp.hint("help"), quitHint)
}
