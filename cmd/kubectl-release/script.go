package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

func ignoreEvent(plan.Event) {}

// runScript is a session with nobody to ask.
func (s *session) runScript(ctx context.Context, run *engine.Run) error {
	p, err := run.Plan(ctx, ignoreEvent)
	incomplete, ok := errors.AsType[*planner.IncompleteError](err)
	if ok && s.flagged.PlanOnly && s.showsPart(incomplete.Plan) {
		_ = s.printPlan(incomplete.Plan) // The other error matters more.
	}
	if err != nil {
		return err
	}
	unprinted, err := parallel.Await(ctx, func() (error, error) { return s.printPlan(p), nil })
	if err != nil {
		return err
	}
	if unprinted != nil && !s.yes { // With --yes the reader may have gone: an apply does not depend on it.
		return unprinted
	}
	if err := p.BlockedError(); err != nil {
		return refusef("%v", err)
	}
	if s.saveAs != "" {
		if err := run.Save(ctx, s.saveAs); err != nil {
			return fmt.Errorf("cannot save the plan: %w", err)
		}
		s.inform("Saved the plan as %s. It holds secrets. Apply it with %s apply --plan %[1]s", s.saveAs, s.name())
	}
	switch changes := len(p.Changed()) > 0; {
	case changes && s.detailedExitCode:
		return &exitError{code: exitChanges}
	case !changes || s.flagged.PlanOnly:
		return nil
	case !s.yes:
		return refusef("nothing was applied, since nobody can be asked; add --yes to apply without the terminal UI")
	}

	return s.applyRun(ctx, run, p)
}

// showsPart reports whether a plan with errors is worth printing. As text, one that
// has nothing else would only repeat them.
func (s *session) showsPart(p *plan.Plan) bool {
	return s.output.value != "text" || slices.ContainsFunc(p.Releases, func(r plan.Release) bool { return r.Error == "" })
}

// applyRun applies a run's first plan, and takes each step that the run says follows.
func (s *session) applyRun(ctx context.Context, run *engine.Run, first *plan.Plan) error {
	s.apply(ctx, run, first)
	for ctx.Err() == nil && run.Next() == plan.NextRound {
		if p, err := run.Plan(ctx, ignoreEvent); err == nil { // The result tells of an error.
			_ = s.printPlan(p)
			s.apply(ctx, run, p) // If it is blocked, this refuses each release in its own words.
		}
	}
	result := run.Result()
	s.noteDeferred(result)
	s.printOutcome(result.Outcome)
	err := cmp.Or(result.Stuck, outcomeError(result.Outcome, ctx.Err() != nil))
	if ctx.Err() != nil || run.Next() != plan.TakeBack {
		return err
	}

	s.inform("Taking the run back.")
	if p, err := run.PlanUndo(ctx, ignoreEvent); err == nil { // Likewise.
		_ = s.printPlan(p)
		s.apply(ctx, run, p)
	}
	undo := run.Result().Undo
	if undo == nil {
		return errInterrupted
	}
	if undo.Err == nil {
		s.printOutcome(undo.Outcome)
	}
	return errors.Join(err, undoError(undo, ctx.Err() != nil))
}

// apply applies all that a plan changes. It returns early if the run is abandoned.
func (s *session) apply(ctx context.Context, run *engine.Run, p *plan.Plan) {
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		run.Apply(ctx, plan.Approval{Releases: p.Changed()}, s.printEvent)
	}()
	select {
	case <-ended:
	case <-s.abandon.Done():
	}
}

// printPlan makes a plan that is to be applied the first event.
func (s *session) printPlan(p *plan.Plan) error {
	if s.flagged.PlanOnly || !s.printsData() {
		return s.print(p)
	}
	return s.printStreamed(s.output.value, struct {
		Event string     `json:"event"`
		Plan  *plan.Plan `json:"plan"`
	}{"plan", p})
}

// printEvent ignores errors, as printOutcome does: a closed pipe does not stop a
// run halfway, and the exit code tells the truth regardless.
func (s *session) printEvent(event plan.Event) {
	if s.printsData() {
		_ = s.printStreamed(s.output.value, event)
	} else {
		_ = s.stderr().Rows(report.Event(event))
	}
}

func (s *session) printOutcome(outcome plan.Outcome) {
	notes, statuses := []report.Row{{}}, []report.Row{}
	for _, event := range outcome {
		notes, statuses = append(notes, report.Notes(event)...), append(statuses, report.Status(event))
	}
	if s.output.value == "text" {
		_ = s.stdout().Rows(append(notes, statuses...))
	}
}
