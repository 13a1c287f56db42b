package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// maxTypedNames is how many releases' names are asked for one by one. For more,
// the context's name stands for them all.
const maxTypedNames = 3

// confirm is the screen that asks once more before anything is written.
type confirm struct {
	question []report.Span
	accept   callback
	// toType holds the names that must still be typed. With none at the start,
	// y is enough.
	toType   []string
	input    input
	mistyped bool
	pager    pager
}

func newConfirm(m *model, r *review, releases []plan.Release) *confirm {
	var approval plan.Approval
	c := &confirm{input: newInput(), accept: func() tea.Cmd { return r.session.apply(m, r, approval) }}
	count := report.Count(len(releases), "release")
	question := "Apply " + count + " to "
	switch {
	case allHave(releases, plan.Uninstall):
		question = "Uninstall " + count + " from "
	case allHave(releases, plan.Test):
		question = "Run the tests of " + count + " in "
	}
	var listed, dangers, warnings []report.Row
	for i := range releases {
		rel := &releases[i]
		approval.Releases = append(approval.Releases, rel.ID)
		approval.DataLoss = approval.DataLoss || rel.LosesData()
		if rel.Action == plan.Uninstall || rel.LosesData() {
			c.toType = append(c.toType, rel.Name)
		}
		listed = append(listed, headline(rel))
		listed = append(listed, report.Indented(2, report.Commands(rel))...)
		dangers = append(dangers, report.Findings(rel, plan.Blocker)...)
		dangers = append(dangers, r.unwrittenWarning(rel.ID)...)
		warnings = append(warnings, report.Findings(rel, plan.Warning)...)
		warnings = append(warnings, report.Impact(rel, plan.Warning)...)
		for _, gap := range r.unchosenNeeds(rel) {
			dangers = append(dangers, report.Prose(report.Caution.Of("⚠"), report.Plain.Of(gap)))
		}
	}
	if len(c.toType) > maxTypedNames {
		c.toType = []string{r.plan.Context}
	}
	c.question = []report.Span{report.Strong.Of(question), report.Caution.Of(r.plan.Context), report.Strong.Of("?")}
	c.pager.rows = sections([]report.Row{{Spans: report.Tally(releases)}}, dangers, listed, warnings)
	return c
}

func allHave(releases []plan.Release, action plan.Action) bool {
	return !slices.ContainsFunc(releases, func(r plan.Release) bool { return r.Action != action })
}

func (c *confirm) press(m *model, pressed keyPress) tea.Cmd {
	c.mistyped = false
	typing := len(c.toType) > 0
	scrolls := pressed.is(keyScroll) || !typing && pressed.Type != tea.KeyRunes
	switch {
	case !typing && pressed.is(keyYes):
		return c.accept()
	case scrolls && c.pager.press(pressed):
	case !typing, pressed.is(keyBack):
		m.pop()
	case pressed.Type != tea.KeyEnter:
		c.input.press(pressed)
	case c.input.Value() != c.toType[0]:
		c.input.Reset()
		c.mistyped = true
	case len(c.toType) == 1:
		return c.accept()
	default:
		c.input.Reset()
		c.toType = c.toType[1:]
	}
	return nil
}

func (c *confirm) view(cv canvas) frame {
	f := frame{body: cv.page(&c.pager, c.question...)}
	if len(c.toType) == 0 {
		f.hints = []hint{keyYes.hint("apply"), {"any other key", "back"}}
		return f
	}
	lead := "This deletes things. Type "
	if c.mistyped {
		lead = "That did not match. Type "
	}
	f.status = hintSpans([]hint{backHint}, cv.width)
	f.message = c.input.after(report.Danger.Of(lead), report.Strong.Of(c.toType[0]), report.Danger.Of(" and enter: "))
	if widthOf(f.message) >= cv.width {
		f.message[0].Text = "Type "
	}
	return f
}
