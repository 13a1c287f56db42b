package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A notice is a page of text in front of another screen.
type notice struct {
	title string
	pager pager
}

func newNotice(title string, rows []report.Row) *notice { return &notice{title, pager{rows: rows}} }

func (n *notice) press(m *model, pressed keyPress) tea.Cmd {
	if !n.pager.press(pressed) {
		m.pop()
	}
	return nil
}

func (n *notice) view(c canvas) frame {
	return frame{body: c.page(&n.pager, report.Strong.Of(n.title)), hints: []hint{backHint}}
}

func errorNotice(title string, err error) *notice {
	return newNotice(title, report.Paragraph(report.Plain, 0, err.Error()))
}
