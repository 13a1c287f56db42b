package main

import (
	"context"
	"errors"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/tui"
)

// runUI is a session in the terminal UI. A summary stays in the scrollback.
func (s *session) runUI(ctx context.Context) error {
	title := []string{s.name(), s.engine.Context()}
	if s.saved == nil && s.manifest.present() {
		title = append(title, s.manifest.paths()[0])
	}
	if environment := s.manifest.settings.Environment; environment != "" {
		title = append(title, environment)
	}
	result, err := tui.Run(ctx, tui.Options{
		Planner: s, Title: title, Theme: s.theme(s.out), In: s.in, Out: s.out, Abandon: s.abandon,
		Unfolded: s.full, UndoOnFailure: s.revertOnFailure,
	})

	// The terminal may be gone, and the exit code must still tell the truth.
	if len(result.Outcome) > 0 {
		_ = s.stdout().Rows(report.Outcome(result.Outcome))
	} else if result.Plan != nil {
		_ = s.stdout().Line(report.Verdict(result.Plan)...)
	}
	if err != nil && !result.Interrupted && !errors.Is(err, errSavedPlanEnds) {
		return err
	}
	if err := outcomeError(result.Outcome, result.Interrupted); err != nil {
		if exit, ok := errors.AsType[*exitError](err); ok && exit.code == exitRefused && s.wrote.Load() {
			return errors.New("the last plan was refused, and what was written before it stays")
		}
		return err
	}
	if result.Undone {
		return errors.New("the run failed; the releases above were taken back")
	}
	declined := !s.wrote.Load() && (result.Plan == nil || len(result.Plan.Changed()) > 0)
	if declined {
		_ = s.stdout().Line(report.Plain.Of("Nothing was applied."))
	}
	if declined && !s.flagged.PlanOnly {
		return &exitError{code: exitRefused}
	}
	return nil
}

// A round is a proposal that joins the session's run if it is applied.
type round struct {
	*engine.Proposal
	session *session
	// first says that it starts a new run.
	first bool
}

// Apply implements tui.Proposal.
func (r round) Apply(ctx context.Context, approval plan.Approval, progress func(plan.Event)) plan.Outcome {
	if r.first {
		r.session.run = nil
	}
	r.session.run = append(r.session.run, r.Proposal)
	outcome := r.Proposal.Apply(ctx, approval, progress)
	if outcome.Wrote() {
		r.session.wrote.Store(true)
	}
	return outcome
}

// Plan implements tui.Planner.
func (s *session) Plan(ctx context.Context, only []release.ID, progress func(plan.Event)) (tui.Proposal, error) {
	s.planning.Lock()
	defer s.planning.Unlock()
	if only != nil {
		proposal, err := s.planDeferred(ctx, only, progress)
		return round{proposal, s, false}, err
	}
	if s.saved != nil && s.run != nil {
		return nil, errSavedPlanEnds
	}
	proposal, err := s.planAll(ctx, progress)
	return round{proposal, s, true}, err
}

// PlanRevert implements tui.Planner.
func (s *session) PlanRevert(ctx context.Context, id release.ID, to int, progress func(plan.Event)) (tui.Proposal, error) {
	s.planning.Lock()
	defer s.planning.Unlock()
	release, err := manifest.Assume(id.String(), "")
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(s.request.Goals, func(g engine.Goal) bool { return g.ID() == id }); i >= 0 {
		release = s.request.Goals[i].Release
	}
	request := s.flagged
	s.manifest.describe(&request)
	request.Goals = []engine.Goal{{Release: release, Revert: true, RevertTo: to}}
	proposal, err := s.engine.Plan(ctx, request, progress)
	return round{proposal, s, true}, err
}

// PlanUndo implements tui.Planner.
func (s *session) PlanUndo(ctx context.Context, progress func(plan.Event)) (tui.Proposal, error) {
	return s.engine.PlanUndo(ctx, s.run, progress)
}

// History implements tui.Planner.
func (s *session) History(ctx context.Context, id release.ID) ([]plan.Record, error) {
	return s.engine.History(ctx, id)
}
