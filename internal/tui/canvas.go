package tui

import (
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/spinner"
	"github.com/charmbracelet/x/ansi"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

const (
	minWidth, minHeight = 30, 8
	spinnerStep         = 100 * time.Millisecond
)

// A canvas is the space between the header and the footer.
type canvas struct {
	theme         *report.Theme
	width, height int
	now           time.Time
	// stopping says that the user has interrupted, and work is still ending.
	stopping bool
	// leaveHint says where q leads from a plan.
	leaveHint hint
}

// A frame is what a screen shows.
type frame struct {
	// status stands at the right of the header.
	status []report.Span
	// body has as many lines as the canvas, each as wide. Without one, the screen
	// below shows, with this one's message.
	body []string
	// message takes the place of the hints, if there is one.
	message []report.Span
	hints   []hint
}

func (c canvas) compose(title []string, f frame) string {
	// The context matters most, and the command's name least.
	room := c.width - 3 - widthOf(f.status)
	heading := strings.Join(title, " · ")
	if len(title) > 2 && ansi.StringWidth(heading) > room {
		heading = strings.Join(title[1:], " · ")
	}
	if len(title) > 1 && ansi.StringWidth(heading) > room {
		heading = title[1]
	}
	left := report.Strong.Of(" " + heading)
	gap := space(max(room-ansi.StringWidth(heading)+1, 1))
	header := c.line(c.width, append(slices.Insert(f.status, 0, left, gap), space(1))...)

	footer := f.message
	if footer == nil {
		footer = hintSpans(f.hints, c.width-1)
	}
	return header + "\n" + strings.Join(f.body, "\n") + "\n " + c.line(c.width-1, footer...)
}

// hintSpans drops hints that do not fit, but never the last two.
func hintSpans(hints []hint, width int) []report.Span {
	var spans []report.Span
	for _, h := range hints {
		spans = append(spans, report.Faint.Of(" · "), report.Accent.Of(h.key), report.Plain.Of(" "+h.word))
	}
	spans = spans[1:]
	if n := len(hints); n > 2 && widthOf(spans) > width {
		return hintSpans(slices.Delete(slices.Clone(hints), n-3, n-2), width)
	}
	return spans
}

func space(n int) report.Span { return report.Span{Text: strings.Repeat(" ", max(n, 0))} }

func widthOf(spans []report.Span) int {
	var width int
	for _, span := range spans {
		width += ansi.StringWidth(span.Text)
	}
	return width
}

// line paints spans, cut or padded to width.
func (c canvas) line(width int, spans ...report.Span) string {
	text := ansi.Truncate(c.theme.Paint(spans...), max(width, 0), "…")
	return text + space(width-ansi.StringWidth(text)).Text
}

// box draws a titled border around painted lines, with a position in its bottom edge.
func (c canvas) box(width int, focused bool, title []report.Span, lines []string, position string) []string {
	border := report.Faint
	if focused {
		border = report.Accent
	}
	inner := width - 2
	edge := func(text string) string { return c.theme.Paint(border.Of(text)) }
	rule := func(text string) string { return edge(strings.Repeat("─", max(inner-ansi.StringWidth(text), 0))) }

	heading := " " + ansi.Truncate(c.theme.Paint(title...), inner-2, "…") + " "
	drawn := []string{edge("╭") + heading + rule(heading) + edge("╮")}
	for i := range c.height - 2 {
		line := space(inner).Text
		if i < len(lines) {
			line = lines[i]
		}
		drawn = append(drawn, edge("│")+line+edge("│"))
	}
	position = ansi.Truncate(position, inner, "")
	return append(drawn, edge("╰")+rule(position)+edge(position+"╯"))
}

// page draws a pager in a box that fills the canvas.
func (c canvas) page(p *pager, title ...report.Span) []string {
	lines := p.view(c, c.width-2, c.height-2, false)
	return c.box(c.width, true, title, lines, p.position())
}

func (c canvas) spinner() report.Span {
	frames := spinner.MiniDot.Frames
	return report.Accent.Of(frames[c.now.UnixMilli()/spinnerStep.Milliseconds()%int64(len(frames))])
}
