package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

func ignoreEvent(plan.Event) {}

// runScript is a session with nobody to ask.
func (s *session) runScript(ctx context.Context) error {
	proposal, err := s.planAll(ctx, ignoreEvent)
	if err != nil {
		return err
	}
	p := proposal.Plan()
	// With --yes the reader may have gone: an apply does not depend on it.
	if err := s.printPlan(p); err != nil && !s.yes {
		return err
	}
	if len(p.Blocked()) > 0 {
		return blockedError(p)
	}
	if s.saveAs != "" {
		if err := proposal.Save(ctx, s.saveAs); err != nil {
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

	outcome, err := s.applyInRounds(ctx, proposal)
	s.printOutcome(outcome)
	if err == nil {
		err = outcomeError(outcome, ctx.Err() != nil)
	}
	if _, refusedOrInterrupted := errors.AsType[*exitError](err); err != nil && !refusedOrInterrupted && s.revertOnFailure {
		return errors.Join(err, s.undo(ctx))
	}
	return err
}

func blockedError(p *plan.Plan) error {
	var blocked []string
	for _, id := range p.Blocked() {
		first := p.Release(id).Findings[0]
		blocked = append(blocked, id.String()+" ("+string(first.Code)+")")
		if first.Code == plan.CodePending {
			blocked[len(blocked)-1] += ": " + first.Message
		}
	}
	return refusef("blocked: %s", strings.Join(blocked, ", "))
}

// applyInRounds applies a plan, and then plans and applies what it deferred.
func (s *session) applyInRounds(ctx context.Context, proposal *engine.Proposal) (plan.Outcome, error) {
	var all plan.Outcome
	for {
		s.run = append(s.run, proposal)
		outcome := s.apply(ctx, proposal)
		all = append(all, outcome...)
		deferred := outcome.In(plan.Postponed)
		if len(deferred) == 0 || s.revertOnFailure && all.HalfDone() {
			return all, nil
		}
		if ctx.Err() != nil {
			return all, errInterrupted
		}
		var err error
		if proposal, err = s.planDeferred(ctx, deferred, ignoreEvent); errors.Is(err, errSavedPlanEnds) {
			s.inform("%s deferred: %v.", report.Count(len(deferred), "release"), err)
			return all, nil
		} else if err != nil {
			return all, err
		}
		_ = s.printPlan(proposal.Plan())
		all = slices.DeleteFunc(all, func(e plan.Event) bool { return e.Stage == plan.Postponed })
	}
}

// undo takes a failed run back. Its error says how that went, even if it went well.
func (s *session) undo(ctx context.Context) error {
	s.inform("Taking the run back.")
	proposal, err := s.engine.PlanUndo(ctx, s.run, ignoreEvent)
	if err != nil {
		return fmt.Errorf("the run could not be taken back: %w", err)
	}
	_ = s.printPlan(proposal.Plan())
	outcome := s.apply(ctx, proposal)
	s.printOutcome(outcome)
	if err := outcomeError(outcome, ctx.Err() != nil); err != nil && ctx.Err() != nil {
		return err
	} else if err != nil {
		return fmt.Errorf("the run was not wholly taken back: %s", err.Error()) // A refusal's exit code would say that nothing was written.
	}
	var lost, left []string
	for _, release := range proposal.Plan().Releases {
		left = append(left, release.NotUndone()...)
		if release.Action == plan.None && slices.ContainsFunc(release.Findings, func(f plan.Finding) bool { return f.Code == plan.CodeIrreversible }) {
			lost = append(lost, release.ID.String())
		}
	}
	if len(lost) > 0 {
		return fmt.Errorf("the run was not wholly taken back: %s cannot be, as its plan says", strings.Join(lost, ", "))
	}
	taken := report.Count(len(outcome), "release") + " taken back"
	if len(left) > 0 {
		taken += ", but not wholly:\n" + strings.Join(left, "\n")
	}
	return errors.New(taken)
}

// apply returns early, with what is known so far, if the run is abandoned.
func (s *session) apply(ctx context.Context, proposal *engine.Proposal) plan.Outcome {
	var ledger plan.Ledger
	ended := make(chan plan.Outcome, 1)
	go func() {
		ended <- proposal.Apply(ctx, plan.Approval{Releases: proposal.Plan().Changed()}, func(event plan.Event) {
			ledger.Note(event)
			s.printEvent(event)
		})
	}()
	select {
	case outcome := <-ended:
		return outcome
	case <-s.abandon.Done():
		return ledger.Outcome()
	}
}

func (s *session) printPlan(p *plan.Plan) error {
	switch {
	case s.output.value == "text":
		printer := s.stdout()
		printer.Full = s.full
		return printer.Plan(p)
	case s.output.value == "markdown":
		_, err := s.out.WriteString(report.Markdown(p, s.maxBytes, s.full))
		return err
	case s.flagged.PlanOnly:
		return s.printData("json", p)
	default:
		return s.jsonEncoder().Encode(struct {
			Event string     `json:"event"`
			Plan  *plan.Plan `json:"plan"`
		}{"plan", p})
	}
}

// printEvent ignores errors, as printOutcome does: a closed pipe does not stop a
// run halfway, and the exit code tells the truth regardless.
func (s *session) printEvent(event plan.Event) {
	if s.output.value == "json" {
		_ = s.jsonEncoder().Encode(event)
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
