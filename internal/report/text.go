package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// A Printer writes rows as text.
type Printer struct {
	Out    io.Writer
	Theme  *Theme
	Detail Detail
}

// Detail is how much of a plan is printed.
type Detail int

// The degrees of detail.
const (
	Usual Detail = iota
	// Brief is only the overview.
	Brief
	// Full opens every fold.
	Full
)

// Plan prints a whole plan.
func (p Printer) Plan(whole *plan.Plan) error {
	var rows []Row
	var folded bool
	if p.Detail != Brief {
		rows, folded = everything(whole)
	} else if rows = Overview(whole); len(rows) > 0 {
		rows = append(rows, Row{})
	}
	if leftOut := LeftOut(whole.LeftOut()); len(leftOut) > 0 {
		rows = slices.Concat(rows, leftOut, []Row{{}})
	}
	if folded && p.Detail != Full {
		rows = append(rows, Line(Faint.Of("Add --full to print what is folded (⋯).")))
	}
	if err := p.Rows(rows); err != nil {
		return err
	}
	return p.Line(Verdict(whole)...)
}

// everything returns the rows of all releases, and whether they fold any change.
func everything(whole *plan.Plan) (rows []Row, folded bool) {
	var parts []*releaseRows
	for _, r := range worthShowing(whole) {
		parts = append(parts, &releaseRows{of: r})
	}
	parallel.Compute(parts, (*releaseRows).fill)
	for _, part := range parts {
		rows, folded = append(rows, part.rows...), folded || part.folded
	}
	return rows, folded
}

// releaseRows are all that is printed of one release.
type releaseRows struct {
	of     *plan.Release
	rows   []Row
	folded bool
}

func (p *releaseRows) fill() {
	r := p.of
	p.rows = []Row{Marked(Glyph(r), Headline(r)...)}
	if r.Error != "" {
		p.rows = append(p.rows, section("Error", Paragraph(Plain, 0, r.Error))...)
	}
	changes := slices.Concat(section("Impact", Impact(r, plan.Warning, plan.Note)), section("Images", Images(r)),
		changeSections(r))
	findings := section("Findings", Findings(r, plan.Blocker, plan.Warning, plan.Note))
	p.rows = slices.Concat(p.rows, findings, changes, []Row{{}})
	p.folded = slices.ContainsFunc(changes, hasFold)
}

// worthShowing returns the releases that have a change or a finding.
func worthShowing(p *plan.Plan) (shown []*plan.Release) {
	for i := range p.Releases {
		if r := &p.Releases[i]; r.Action != plan.None || len(r.Findings) > 0 {
			shown = append(shown, r)
		}
	}
	return shown
}

func changeSections(r *plan.Release) []Row {
	return slices.Concat(section("Upgrade notes", UpgradeNotes(r)), section("Values", Values(r)),
		section("Objects", Objects(r)), section("Hooks", Hooks(r)), section("Commands", Commands(r)))
}

func section(title string, rows []Row) []Row {
	if len(rows) == 0 {
		return nil
	}
	return append([]Row{{}, Line(Accent.Of(title))}, Indented(2, rows)...)
}

// hasFold reports whether a row hides a change, as opposed to unchanged lines.
func hasFold(row Row) bool {
	return row.Folded && (!row.Gap || row.Mark.Text != "" || row.Children[0].Side != Both) ||
		slices.ContainsFunc(row.Children, hasFold)
}

// Verdict sums a plan up in one line.
func Verdict(p *plan.Plan) []Span {
	var lead string
	switch changes := len(p.Changed()) > 0; {
	case p.IsComparison() && changes:
		lead = "From " + p.From + " to " + p.To
	case p.IsComparison():
		lead = "No difference between " + p.From + " and " + p.To
	case changes:
		lead = "Plan for " + p.Context
	default:
		lead = "No changes in " + p.Context
	}
	return append([]Span{Strong.Of(lead + ": ")}, Tally(p.Releases)...)
}

// Line prints spans on one line.
func (p Printer) Line(spans ...Span) error {
	_, err := fmt.Fprintln(p.Out, p.Theme.Paint(spans...))
	return err
}

// Rows prints rows, with their marks in a column of their own.
func (p Printer) Rows(rows []Row) error {
	w := bufio.NewWriter(p.Out)
	p.write(w, rows)
	return w.Flush() // It holds the first error.
}

func (p Printer) write(w *bufio.Writer, rows []Row) {
	for _, row := range rows {
		open := p.Detail == Full || !row.Folded
		if !row.Gap || !open {
			spans := append(row.Margin(), row.Spans...)
			if !open {
				spans = append(spans, FoldLabel(&row))
			}
			fmt.Fprintln(w, strings.TrimRight(p.paintWithNote(spans, row.Note), " "))
		}
		if open {
			p.write(w, row.Children)
		}
	}
}

// Margin returns what precedes a row's spans: its mark and its indentation.
func (r *Row) Margin() []Span {
	return []Span{{r.Mark.Role, cmp.Or(r.Mark.Text, " ")}, {Plain, strings.Repeat(" ", r.Indent+1)}}
}

// Document prints rows without the column of marks, as a file would hold them.
func (p Printer) Document(rows []Row) error {
	w := bufio.NewWriter(p.Out)
	for _, row := range rows {
		fmt.Fprintln(w, strings.Repeat(" ", row.Indent)+p.paintWithNote(row.Spans, row.Note))
	}
	return w.Flush()
}

func (p Printer) paintWithNote(spans []Span, note Span) string {
	text := p.Theme.Paint(spans...)
	if note.Text != "" {
		text += "   " + p.Theme.Paint(note.Role.Of("# "+note.Text))
	}
	return text
}

// Table prints cells in columns. An empty cell shows a dash.
func (p Printer) Table(rows [][]string) error {
	w := tabwriter.NewWriter(p.Out, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, Plain.Of(cmp.Or(cell, "-")).Text)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	return w.Flush()
}

// Inert returns lines of text in which a terminal finds nothing to obey.
func Inert(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Plain.Of(line).Text
	}
	return strings.Join(lines, "\n")
}
