package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// waiting is a line in the footer of the screen below it, while something is read.
type waiting struct {
	what   string
	cancel context.CancelFunc
}

// await runs work in the background, and then its callback, unless the user has gone back.
func (m *model) await(what string, work func(context.Context) callback) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	w := &waiting{what, cancel}
	m.push(w)
	return m.background(func() callback {
		defer cancel()
		then := work(ctx)
		return func() tea.Cmd {
			if m.top() != w {
				return nil
			}
			m.pop()
			return then()
		}
	})
}

func (w *waiting) press(m *model, pressed keyPress) tea.Cmd {
	if pressed.is(keyBack, keyQuit) {
		w.cancel()
		m.pop()
	}
	return nil
}

func (w *waiting) view(c canvas) frame {
	return frame{message: []report.Span{c.spinner(), report.Plain.Of(" " + w.what), report.Faint.Of(" · esc back")}}
}
