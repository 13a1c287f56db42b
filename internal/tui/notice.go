package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A notice is a page of text in front of another screen.
type notice struct {
	title string
	pager pager
	back  screen
}

func newNotice(title string, rows []report.Row, back screen) *notice {
	return &notice{title: title, pager: pager{rows: rows}, back: back}
}

func (n *notice) press(m *model, pressed tea.KeyMsg) tea.Cmd {
	if !n.pager.press(pressed) {
		m.screen = n.back
	}
	return nil
}

func (n *notice) view(c canvas) frame {
	return frame{body: c.page(&n.pager, report.Strong.Of(n.title)), hints: []hint{hintFor(keys.back, "back")}}
}
