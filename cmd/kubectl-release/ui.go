package main

import (
	"context"
	"os"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/tui"
)

// runUI is a session in the terminal UI. A summary stays in the scrollback.
func (s *session) runUI(ctx context.Context) error {
	title := []string{s.name(), s.context}
	if _, err := os.Stat(s.manifest.path()); err == nil {
		title = append(title, s.manifest.path())
	}
	result, err := tui.Run(ctx, tui.Options{Planner: s, Title: title, Theme: s.theme(s.out), In: s.in, Out: s.out, Abandon: s.abandon})

	// The terminal may be gone, and the exit code must still tell the truth.
	if len(result.Outcome) > 0 {
		_ = s.stdout().Rows(report.Outcome(result.Outcome))
	} else if result.Plan != nil {
		_ = s.stdout().Line(report.Verdict(result.Plan)...)
	}
	if err != nil && !result.Interrupted {
		return err
	}
	if err := outcomeError(result.Outcome, result.Interrupted); err != nil {
		return err
	}
	declined := len(result.Outcome) == 0 && (result.Plan == nil || len(result.Plan.Changed()) > 0)
	if declined {
		_ = s.stdout().Line(report.Plain.Of("Nothing was applied."))
	}
	if (declined || len(result.Outcome.In(plan.Postponed)) > 0) && !s.request.PlanOnly {
		return &exitError{code: exitRefused}
	}
	return nil
}
