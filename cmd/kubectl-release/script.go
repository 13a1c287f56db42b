package main

import (
	"context"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/tui"
)

// runScript is a session with nobody to ask.
func (s *session) runScript(ctx context.Context) error {
	proposal, err := s.Plan(ctx, nil, func(plan.Event) {})
	if err != nil {
		return err
	}
	p := proposal.Plan()
	if err := s.printPlan(p); err != nil {
		return err
	}
	switch changes := len(p.Changed()) > 0; {
	case len(p.Blocked()) > 0:
		return blockedError(p)
	case changes && s.detailedExitCode:
		return &exitError{code: exitChanges}
	case !changes || s.request.PlanOnly:
		return nil
	case !s.yes:
		return refusef("nothing was applied, since nobody can be asked; add --yes to apply without the terminal UI")
	}

	outcome, err := s.applyInRounds(ctx, proposal)
	if s.output.value == "text" {
		var rows []report.Row
		for _, event := range outcome {
			rows = append(rows, report.Notes(event)...)
		}
		_ = s.stdout().Rows(slices.Concat([]report.Row{{}}, rows, report.Outcome(outcome))) // The exit code tells the truth regardless.
	}
	if err != nil {
		return err
	}
	return outcomeError(outcome, ctx.Err() != nil)
}

func blockedError(p *plan.Plan) error {
	var blocked []string
	for _, id := range p.Blocked() {
		blocked = append(blocked, id.String()+" ("+string(p.Release(id).Findings[0].Code)+")")
	}
	return refusef("blocked: %s", strings.Join(blocked, ", "))
}

// applyInRounds applies a plan, and then plans and applies what it deferred.
func (s *session) applyInRounds(ctx context.Context, proposal tui.Proposal) (plan.Outcome, error) {
	var all plan.Outcome
	for {
		outcome := s.apply(ctx, proposal)
		all = append(all, outcome...)
		deferred := outcome.In(plan.Postponed)
		if len(deferred) == 0 || ctx.Err() != nil {
			return all, nil
		}
		var err error
		if proposal, err = s.Plan(ctx, deferred, func(plan.Event) {}); err != nil {
			return all, err
		}
		_ = s.printPlan(proposal.Plan()) // A closed pipe does not stop a run halfway.
		all = slices.DeleteFunc(all, func(e plan.Event) bool { return e.Stage == plan.Postponed })
	}
}

// apply returns early, with what is known so far, if the run is abandoned.
func (s *session) apply(ctx context.Context, proposal tui.Proposal) plan.Outcome {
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
	case s.request.PlanOnly:
		encoder := s.jsonEncoder()
		encoder.SetIndent("", "  ")
		return encoder.Encode(p)
	default:
		return s.jsonEncoder().Encode(struct {
			Event string     `json:"event"`
			Plan  *plan.Plan `json:"plan"`
		}{"plan", p})
	}
}

// printEvent ignores errors: a closed pipe does not stop a run halfway.
func (s *session) printEvent(event plan.Event) {
	if s.output.value == "json" {
		_ = s.jsonEncoder().Encode(event)
	} else if event.Object != nil {
		_ = s.stderr().Rows(report.Event(event))
	} else {
		_ = s.stderr().Rows([]report.Row{report.Status(event)})
	}
}
