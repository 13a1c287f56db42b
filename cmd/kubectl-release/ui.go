package main

import (
	"context"
	"errors"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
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
		return err
	}
	if result.Undone {
		return errors.New("the run failed, and was taken back")
	}
	declined := len(result.Outcome) == 0 && (result.Plan == nil || len(result.Plan.Changed()) > 0)
	if declined {
		_ = s.stdout().Line(report.Plain.Of("Nothing was applied."))
	}
	if declined && !s.flagged.PlanOnly {
		return &exitError{code: exitRefused}
	}
	return nil
}

// Plan implements tui.Planner.
func (s *session) Plan(ctx context.Context, only []plan.ID, progress func(plan.Event)) (tui.Proposal, error) {
	if only != nil {
		return s.planDeferred(ctx, only, progress)
	}
	if s.saved != nil && s.run != nil {
		return nil, errSavedPlanEnds
	}
	return s.planAll(ctx, progress)
}

// PlanRevert implements tui.Planner.
func (s *session) PlanRevert(ctx context.Context, id plan.ID, to int, progress func(plan.Event)) (tui.Proposal, error) {
	release, err := manifest.Assume(id.String(), "")
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(s.request.Goals, func(g engine.Goal) bool { return g.ID() == id }); i >= 0 {
		release = s.request.Goals[i].Release
	}
	request := s.flagged
	request.Goals = []engine.Goal{{Release: release, Revert: true, RevertTo: to}}
	proposal, err := s.engine.Plan(ctx, request, progress)
	if err == nil {
		s.run = append(s.run, proposal)
	}
	return proposal, err
}

// PlanUndo implements tui.Planner.
func (s *session) PlanUndo(ctx context.Context, progress func(plan.Event)) (tui.Proposal, error) {
	return s.engine.PlanUndo(ctx, s.run, progress)
}

// History implements tui.Planner.
func (s *session) History(ctx context.Context, id plan.ID) ([]plan.Record, error) {
	return s.engine.History(ctx, id)
}
