// Package tui is the terminal UI in which a plan is reviewed, approved and
// watched as it is applied.
package tui

import (
	"context"
	"errors"
	"io"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A Planner makes the plans that the UI shows.
type Planner interface {
	// Plan plans what the command asked for, or only the given releases of it.
	Plan(ctx context.Context, only []release.ID, progress func(plan.Event)) (Proposal, error)
	// PlanRevert plans going back to a revision, or for 0 to the last good one.
	PlanRevert(ctx context.Context, release release.ID, to int, progress func(plan.Event)) (Proposal, error)
	History(ctx context.Context, release release.ID) ([]plan.Record, error)
	// PlanUndo plans taking back what was applied since the last Plan of everything.
	PlanUndo(ctx context.Context, progress func(plan.Event)) (Proposal, error)
}

// A Proposal is a plan that can be applied.
type Proposal interface {
	Plan() *plan.Plan
	// Trace returns the part of a release's plan that one value brings about.
	Trace(release release.ID, value diff.Path) (*plan.Release, error)
	Apply(ctx context.Context, approval plan.Approval, progress func(plan.Event)) plan.Outcome
}

// Options configure Run.
type Options struct {
	Planner Planner
	// Title names the command, the context and the manifest.
	Title []string
	Theme *report.Theme
	In    io.Reader
	Out   io.Writer
	// Abandon ends the UI at once, even in the middle of an apply.
	Abandon context.Context
	// Unfolded opens every fold from the start.
	Unfolded bool
	// UndoOnFailure goes straight from a failure to the plan that takes the run back.
	UndoOnFailure bool
}

// A Result says what happened in the UI.
type Result struct {
	// Plan is the last plan of what the command asked for, if one was made.
	Plan *plan.Plan
	// Outcome has the last event of each release that was approved. If the UI was
	// abandoned, some are not final.
	Outcome     plan.Outcome
	Interrupted bool
	// Undone says that a failed run was taken back.
	Undone bool
}

// Run shows the UI until the user leaves it. Cancelling ctx acts as Ctrl-C does.
func Run(ctx context.Context, options Options) (Result, error) {
	work, stopWork := context.WithCancel(ctx)
	defer stopWork()
	m := newModel(work, stopWork, options)
	program := tea.NewProgram(m, tea.WithAltScreen(), tea.WithoutSignalHandler(),
		tea.WithInput(options.In), tea.WithOutput(options.Out), tea.WithContext(options.Abandon))
	m.send = program.Send
	defer context.AfterFunc(ctx, func() { program.Send(interruptMsg{}) })()

	_, err := program.Run()
	// The terminal may have gone in the middle of an apply, which must still
	// record how far it came.
	stopWork()
	if m.applying != nil && !m.abandoned {
		select {
		case <-m.applying:
		case <-options.Abandon.Done():
		}
	}
	result := Result{Plan: m.mainPlan, Outcome: m.ledger.Outcome(), Undone: m.undone, Interrupted: m.interrupted || ctx.Err() != nil}
	if errors.Is(err, tea.ErrProgramKilled) && result.Interrupted {
		err = nil
	}
	return result, errors.Join(m.failure, err)
}
