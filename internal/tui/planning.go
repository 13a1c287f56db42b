package tui

import (
	"context"
	"slices"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

type (
	planFunc func(context.Context, func(plan.Event)) (*plan.Plan, error)
	// A planHandler is called once the planning screen has been popped.
	planHandler func(*model, *plan.Plan, error) tea.Cmd
)

// planning is the screen that shows while a plan is made.
type planning struct {
	makePlan planFunc
	handle   planHandler
	lock     sync.Locker
	cancel   context.CancelFunc
	// required says that esc does not cancel it.
	required bool

	working []release.ID
	done    []report.Row
}

func (s *Session) newPlanning(makePlan planFunc, handle planHandler) *planning {
	return &planning{makePlan: makePlan, handle: handle, lock: &s.planLock}
}

func (p *planning) open(m *model) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	p.cancel = cancel
	return m.background(func() callback {
		defer cancel()
		p.lock.Lock()
		defer p.lock.Unlock()
		var made *plan.Plan
		err := ctx.Err()
		if err == nil {
			made, err = p.makePlan(ctx, relay(m, p.observe))
		}
		return func() tea.Cmd {
			if m.top() != p {
				return nil
			}
			m.pop()
			return p.handle(m, made, err)
		}
	})
}

func (p *planning) observe(event plan.Event) {
	if event.Stage == plan.Planning {
		p.working = append(p.working, event.ID)
		return
	}
	p.working = slices.DeleteFunc(p.working, func(id release.ID) bool { return id == event.ID })
	p.done = slices.Insert(p.done, 0, report.Outlook(event))
}

func (p *planning) press(m *model, pressed keyPress) tea.Cmd {
	switch {
	case pressed.is(keyQuit):
		p.cancel()
		return m.leave()
	case pressed.is(keyBack) && len(m.stack) > 1 && !p.required:
		p.cancel()
		m.pop()
	}
	return nil
}

func (p *planning) view(c canvas) frame {
	var rows []report.Row
	for _, id := range p.working {
		rows = append(rows, report.Marked(c.spinner(), report.Plain.Of(id.String())))
	}
	rows = append(rows, p.done...)
	if len(rows) == 0 {
		rows = append(rows, report.Marked(c.spinner(), report.Plain.Of("Asking the cluster")))
	}
	return frame{
		status: []report.Span{report.Faint.Sprintf("%d planned", len(p.done))},
		body:   c.page(&pager{rows: rows}, report.Strong.Of("Planning")),
		hints:  []hint{c.leaveHint},
	}
}
