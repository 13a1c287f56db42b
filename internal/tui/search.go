package tui

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

func textOf(spans []report.Span) string { return new(report.Theme).Paint(spans...) }

// searchFor returns a pattern for literal text, in which case matters only if the
// text has a capital.
func searchFor(text string) *regexp.Regexp {
	if text == "" {
		return nil
	}
	quoted := regexp.QuoteMeta(text)
	if text == strings.ToLower(text) {
		quoted = "(?i)" + quoted
	}
	return regexp.MustCompile(quoted)
}

// search opens the folds that hide a match.
func (p *pager) search(pattern *regexp.Regexp) {
	if pattern == p.pattern {
		return
	}
	p.pattern = pattern
	p.matches = map[*report.Row]bool{}
	p.lines = nil
	if pattern != nil {
		p.reveal(p.rows)
	}
}

func (p *pager) reveal(rows []report.Row) (found bool) {
	for i := range rows {
		row := &rows[i]
		if !row.Gap && p.pattern.MatchString(textOf(row.Spans)+" "+row.Note.Text) {
			p.matches[row] = true
			found = true
		}
		if p.reveal(row.Children) {
			found = true
			if p.folded(row) {
				p.flip(row)
			}
		}
	}
	return found
}

// jump moves the cursor to the next of some lines, or the previous, going round.
func (p *pager) jump(stops []int, forward bool) {
	if len(stops) == 0 {
		return
	}
	i, onStop := slices.BinarySearch(stops, p.cursor)
	if !forward {
		i--
	} else if onStop {
		i++
	}
	p.cursor = stops[(i+len(stops))%len(stops)]
	if p.cursor < p.top || p.cursor >= p.top+p.height-2 {
		p.top = p.cursor - p.height/3
	}
}

// highlight marks the matches in a line.
func highlight(spans []report.Span, pattern *regexp.Regexp) []report.Span {
	if pattern == nil {
		return spans
	}
	matches := pattern.FindAllStringIndex(textOf(spans), -1)
	var marked []report.Span
	var offset int
	for _, span := range spans {
		var done int
		for _, match := range matches {
			start, end := max(match[0]-offset, done), min(match[1]-offset, len(span.Text))
			if start < end {
				marked = append(marked, span.Role.Of(span.Text[done:start]), report.Match.Of(span.Text[start:end]))
				done = end
			}
		}
		marked = append(marked, span.Role.Of(span.Text[done:]))
		offset += len(span.Text)
	}
	return marked
}
