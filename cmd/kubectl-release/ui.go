package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/tui"
)

func (a *app) uiOptions(title []string) tui.Options {
	return tui.Options{
		Title: title, Theme: a.theme(a.out), In: a.in, Out: a.out, Abandon: a.abandon, YieldInterrupts: a.yieldInterrupts,
	}
}

// runUI is a session in the terminal UI. A summary stays in the scrollback.
func (s *session) runUI(ctx context.Context, request planner.Request, goals goalSource) error {
	title := []string{s.name(), s.engine.Cluster().Context}
	if s.saved == nil && s.manifest != nil {
		title = append(title, s.manifest.loaded.Title()...)
	}
	screens := tui.NewSession(s.runsFrom(request, goals))
	interrupted, err := tui.Show(ctx, s.uiOptions(title), screens.Screen())
	result := screens.Result()
	// The terminal may be gone, and the exit code must still tell the truth.
	if len(result.Outcome) > 0 {
		_ = s.stdout().Rows(report.Outcome(result.Outcome))
	} else if result.Plan != nil {
		_ = s.stdout().Line(report.Verdict(result.Plan)...)
	}
	s.noteDeferred(result.Last)
	s.warnOfUnwritten(result.Unwritten)
	if err := cmp.Or(err, result.Err); err != nil && !interrupted {
		return err
	}
	if err := outcomeError(result.Outcome, interrupted); err != nil {
		if exit, ok := errors.AsType[*exitError](err); ok && exit.code == exitRefused && result.Wrote {
			return errors.New("the last plan was refused, and what was written before it stays")
		}
		return err
	}
	switch last := result.Last; {
	case last.Undo != nil && last.Undo.Whole():
		return errors.Join(last.Stuck, errors.New("the run failed; the releases above were taken back"))
	case last.Undo != nil:
		return errors.Join(last.Stuck, undoError(last.Undo, interrupted))
	case last.Stuck != nil:
		return last.Stuck
	}
	declined := !result.Wrote && (result.Plan == nil || len(result.Plan.Changed()) > 0)
	if declined {
		_ = s.stdout().Line(report.Plain.Of("Nothing was applied."))
	}
	if declined && !s.flagged.PlanOnly {
		return &exitError{code: exitRefused}
	}
	return nil
}

// runs returns where the terminal UI gets its runs from. Each asks for the goals anew.
// A revert from within a plan takes its options from the latest request.
func (s *session) runs(goals goalSource, latest *atomic.Pointer[planner.Request]) tui.Source {
	request := func(ctx context.Context) (planner.Request, error) {
		if s.saved != nil {
			return planner.Request{}, errSavedPlanEnds
		}
		fresh, kubeContext, err := s.request(ctx, goals)
		if err != nil {
			return fresh, err
		}
		connected := s.engine.Cluster().Context
		if _, chosen, _ := s.kube.in(kubeContext).restConfig(); chosen != connected {
			return fresh, fmt.Errorf("the context is no longer %s; leave, and run the command again", connected)
		}
		latest.Store(&fresh)
		return fresh, nil
	}
	var otherVersions tui.Versions
	if s.plansManifest {
		otherVersions = triedVersions{s, request}
	}
	return tui.Source{
		Start: func() tui.Run {
			return s.engine.NewRun(engine.RunOptions{Request: request, RevertOnFailure: s.revertOnFailure})
		},
		Revert:   func(id release.ID, to int) tui.Run { return s.newRun(nil, latest.Load().Reverting(id, to)) },
		History:  s.engine.History,
		Versions: otherVersions,
		Unfolded: s.full,
	}
}

// runsFrom is runs for a command that has its first request, or a saved plan, already.
func (s *session) runsFrom(request planner.Request, goals goalSource) tui.Source {
	var latest atomic.Pointer[planner.Request]
	source, first := s.runs(goals, &latest), s.newRun(s.saved, request)
	again := source.Start
	source.Start = func() tui.Run {
		if latest.CompareAndSwap(nil, &request) || s.saved != nil && len(first.Result().Outcome) == 0 {
			return first
		}
		return again()
	}
	return source
}
