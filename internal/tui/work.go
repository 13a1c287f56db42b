package tui

import (
	"context"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// planAll plans what the command asked for. If that fails at the start, the UI
// ends with the error.
func (m *model) planAll(back screen, only ...release.ID) tea.Cmd {
	return m.startPlanning(&planning{back: back, make: func(ctx context.Context, progress func(plan.Event)) (Proposal, error) {
		return m.options.Planner.Plan(ctx, only, progress)
	}})
}

func (m *model) planRevert(back *review, id release.ID, to int) tea.Cmd {
	return m.startPlanning(&planning{back: back, aside: true, make: func(ctx context.Context, progress func(plan.Event)) (Proposal, error) {
		return m.options.Planner.PlanRevert(ctx, id, to, progress)
	}})
}

func (m *model) planUndo(back *progress) tea.Cmd {
	return m.startPlanning(&planning{back: back, aside: true, undoes: true, make: m.options.Planner.PlanUndo})
}

func (m *model) startPlanning(p *planning) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	m.screen, p.cancel = p, cancel
	return tea.Batch(m.tick(), func() tea.Msg {
		defer cancel()
		proposal, err := p.make(ctx, func(event plan.Event) { m.send(eventMsg{p, event}) })
		return plannedMsg{p, proposal, err}
	})
}

func (m *model) planned(msg plannedMsg) tea.Cmd {
	switch {
	case msg.err != nil && msg.by.back == nil:
		m.failure = msg.err
		return m.quit()
	case msg.err != nil:
		m.screen = newNotice("No plan could be made", report.Paragraph(report.Plain, 0, msg.err.Error()), msg.by.back)
		return nil
	}
	r := newReview(msg.proposal)
	m.screen, r.unfolded = r, m.options.Unfolded
	if earlier, ok := msg.by.back.(*review); ok && !msg.by.aside {
		r.resume(earlier)
	}
	if msg.by.aside {
		r.parent = msg.by.back
	} else {
		m.mainPlan = msg.proposal.Plan()
	}
	if msg.by.undoes {
		m.undo = msg.proposal
	}
	return r.loadHistory(m)
}

func (m *model) apply(proposal Proposal, approval plan.Approval) tea.Cmd {
	p, ended := newProgress(proposal.Plan(), approval.Releases), make(chan struct{})
	m.screen, m.applying, m.now = p, ended, time.Now()
	p.undoes, m.undone = proposal == m.undo, proposal == m.undo
	go func() {
		outcome := proposal.Apply(m.ctx, approval, func(event plan.Event) {
			m.ledger.Note(event)
			m.send(eventMsg{p, event})
		})
		close(ended)
		m.send(appliedMsg{p, outcome})
	}()
	return m.tick()
}

func (m *model) applied(msg appliedMsg) tea.Cmd {
	msg.by.finish()
	if m.interrupted {
		return m.quit()
	}
	if m.options.UndoOnFailure && msg.by.canUndo() {
		return m.planUndo(msg.by)
	}
	// A failure stays on the screen, and p goes on from it.
	if deferred := msg.outcome.In(plan.Postponed); len(deferred) > 0 && !msg.by.halfDone() {
		return m.planAll(nil, deferred...)
	}
	return nil
}
