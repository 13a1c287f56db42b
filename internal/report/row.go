// Package report turns a plan into rows of role-tagged spans, and those into
// text. The terminal UI draws the same rows.
package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Role says what a span means. A Theme gives it a look.
type Role uint8

// The roles of a span.
const (
	Plain Role = iota
	Faint
	Strong
	Accent
	Added
	AddedWord
	Removed
	RemovedWord
	Changed
	Danger
	Caution
	Selected
	Match
	roleCount
)

// A Span is text that is safe to print: see Role.Of.
type Span struct {
	Role Role
	Text string
}

// Of returns a span of text in which everything that a terminal would obey, or
// not show, is spelled out.
func (r Role) Of(text string) Span {
	if !strings.ContainsFunc(text, unprintable) {
		return Span{r, text}
	}
	var b strings.Builder
	for _, c := range text {
		if unprintable(c) && c != utf8.RuneError {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		} else {
			b.WriteRune(c)
		}
	}
	return Span{r, b.String()}
}

// Sprintf is Of with formatting.
func (r Role) Sprintf(format string, args ...any) Span { return r.Of(fmt.Sprintf(format, args...)) }

// joiner holds the parts of one emoji together.
const joiner = '\u200d'

func unprintable(c rune) bool {
	return c == utf8.RuneError || unicode.IsControl(c) ||
		c > unicode.MaxLatin1 && unicode.In(c, unicode.Zl, unicode.Zp) ||
		c > unicode.MaxASCII && c != joiner && unicode.Is(unicode.Cf, c)
}

// A Row is one line of a report, with the lines below it.
type Row struct {
	// Mark stands at the left edge: + or -, or nothing.
	Mark   Span
	Indent int
	Spans  []Span
	// Note follows the spans, at the right edge where there is one.
	Note Span
	// Prose rows may wrap between words.
	Prose bool

	// Side says on which side of a diff the row stands, if it is a line of one.
	Side Side
	// Value and Revision are what the row is about, if it is about either.
	Value    *plan.Field
	Revision int
	// Release, Object and Path are where the change behind the row is to be seen, if there is one.
	Release *plan.Release
	Object  *release.Ref
	Path    diff.Path

	Children []Row
	// Folded hides the children until they are asked for.
	Folded bool
	// Gap marks a row that stands in for its children, and goes when they show.
	Gap bool
}

// A Side is where a line of a diff stands. The zero Side is none.
type Side uint8

// The sides of a diff.
const (
	Before Side = iota + 1
	After
	Both
)

// Line returns a row of spans.
func Line(spans ...Span) Row { return Row{Spans: spans} }

// Marked returns a row of spans with a mark.
func Marked(mark Span, spans ...Span) Row { return Row{Mark: mark, Spans: spans} }

// Prose is Marked for a row that may wrap between words.
func Prose(mark Span, spans ...Span) Row { return Row{Mark: mark, Spans: spans, Prose: true} }

// gap returns a row that stands in for hidden ones until they are unfolded.
func gap(indent int, label string, hidden []Row) Row {
	return Row{Indent: indent, Spans: []Span{Faint.Of("⋯ " + label)}, Children: hidden, Folded: true, Gap: true}
}

// Paragraph returns a row for each line of text.
func Paragraph(role Role, indent int, text string) []Row {
	var rows []Row
	for line := range strings.Lines(strings.TrimRight(text, " \n")) {
		line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")
		rows = append(rows, Row{Indent: indent, Spans: []Span{role.Of(line)}, Prose: true})
	}
	return rows
}

// Indented moves rows and their children to the right, in place.
func Indented(by int, rows []Row) []Row {
	for i := range rows {
		rows[i].Indent += by
		Indented(by, rows[i].Children)
	}
	return rows
}

// Count words a number of things: "1 key", "2 keys".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
