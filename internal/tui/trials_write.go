package tui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// offerWrite asks whether to write the version of the banner.
func (r *review) offerWrite(m *model) tea.Cmd {
	trial, found := r.trialInView()
	if !found {
		r.message = "There is no version to write: press " + keyVersions.label + " to try one."
		return nil
	}
	s := r.session
	return m.await("Finding where the version is written", func(ctx context.Context) callback {
		change, write, err := s.source.Versions.Keep(ctx, trial)
		return func() tea.Cmd {
			if err != nil {
				return m.push(errorNotice("The version cannot be written", err))
			}
			return m.push(&writeQuestion{session: s, trial: trial, write: write, pager: pager{rows: report.Bump(change)}})
		}
	})
}

// writeQuestion is the screen that asks before the files are written.
type writeQuestion struct {
	session *Session
	trial   versions.Trial
	write   func() error
	pager   pager
	writing bool
}

func (q *writeQuestion) press(m *model, pressed keyPress) tea.Cmd {
	switch {
	case q.writing, pressed.is(keyScroll) && q.pager.press(pressed):
		return nil
	case !pressed.is(keyYes):
		m.pop()
		return nil
	}
	q.writing = true
	var err error
	return m.runCritical(func() { err = q.write() }, func() tea.Cmd {
		if m.pop(); err != nil {
			return m.push(errorNotice("Nothing was written", err))
		}
		s := q.session
		s.trials = s.without(q.trial.ID)
		s.unwritten = slices.DeleteFunc(s.unwritten, func(trial versions.Trial) bool { return trial == q.trial })
		return m.push(s.Screen())
	})
}

func (q *writeQuestion) view(c canvas) frame {
	f := frame{
		body:  c.page(&q.pager, report.Strong.Of("Write this version into the files?")),
		hints: []hint{keyYes.hint("write, and plan again"), {"any other key", "back"}},
	}
	if q.writing {
		f.message = []report.Span{c.spinner(), report.Plain.Of(" Writing")}
	}
	return f
}
