package tui

import (
	"context"
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// planning is the screen that shows while a plan is made.
type planning struct {
	make   func(context.Context, func(plan.Event)) (Proposal, error)
	cancel context.CancelFunc
	// back is the screen to return to, if there is one.
	back screen
	// aside marks a plan that the command did not ask for.
	aside  bool
	undoes bool

	working []release.ID
	done    []plan.Event
	pager   pager
}

func (p *planning) observe(event plan.Event, _ time.Time) {
	if event.Stage == plan.Planning {
		p.working = append(p.working, event.ID)
		return
	}
	p.working = slices.DeleteFunc(p.working, func(id release.ID) bool { return id == event.ID })
	p.done = append(p.done, event)
}

func (p *planning) press(m *model, pressed tea.KeyMsg) tea.Cmd {
	switch {
	case key.Matches(pressed, keys.quit):
		return m.quit()
	case key.Matches(pressed, keys.back) && p.back != nil:
		p.cancel()
		m.screen = p.back
	}
	return nil
}

func (p *planning) view(c canvas) frame {
	var rows []report.Row
	for _, id := range p.working {
		rows = append(rows, report.Row{Mark: c.spinner(), Spans: []report.Span{report.Plain.Of(id.String())}})
	}
	for _, planned := range slices.Backward(p.done) {
		rows = append(rows, report.Outlook(planned))
	}
	if len(rows) == 0 {
		rows = []report.Row{{Mark: c.spinner(), Spans: []report.Span{report.Plain.Of("Asking the cluster")}}}
	}
	p.pager.show(rows)
	return frame{
		status: []report.Span{report.Faint.Sprintf("%d planned", len(p.done))},
		body:   c.page(&p.pager, report.Strong.Of("Planning")),
		hints:  []hint{hintFor(keys.quit, "quit")},
	}
}
