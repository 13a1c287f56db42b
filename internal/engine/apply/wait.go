package apply

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

var (
	errTimedOut    = errors.New("timed out")
	errOtherFailed = errors.New("another object failed")
	errHopeless    = errors.New("it cannot heal")
)

// awaited is an object and what is awaited of it. Without an API version, its
// kind is as a user wrote it, and may not exist yet.
type awaited struct {
	release.Ref
	judge cluster.Judge
}

// goals returns what the release waits for after its writes.
func (w *Work) goals() []awaited {
	var goals []awaited
	waits := w.Wait || w.Atomic || w.WaitForJobs
	for _, s := range w.Steps {
		switch {
		case !waits, s.Unreadable, s.Action == plan.Keep, s.Action == "" && w.Action == plan.Repair:
		case s.Action == plan.Delete && w.Action == plan.Uninstall:
			goals = append(goals, awaited{s.Ref, cluster.Gone})
		case s.Desired != nil && s.Is("batch", "Job") && w.WaitForJobs:
			goals = append(goals, awaited{s.Ref, cluster.Finished})
		case s.Desired != nil && cluster.HasReadiness(s.Ref):
			goals = append(goals, awaited{s.Ref, cluster.Ready})
		}
	}
	// An earlier revision may not have what the manifest waits for today.
	if w.Action == plan.Uninstall || w.Action == plan.Rollback {
		return goals
	}
	for _, other := range w.WaitFor {
		ref := release.Ref{Kind: other.Kind, Namespace: cmp.Or(other.Namespace, w.Namespace), Name: other.Name}
		goal := awaited{ref, cluster.Ready}
		if other.Condition != "" {
			goal.judge = cluster.Condition(other.Condition)
		}
		goals = append(goals, goal)
	}
	return goals
}

// await watches objects until all are done, one has failed for good, or the
// release's timeout has passed. The error names each culprit.
func (x *executor) await(goals ...awaited) error {
	ctx, stop := context.WithCancelCause(x.ctx)
	defer stop(nil)
	ctx, cancel := x.cluster.WithTimeout(ctx, time.Duration(x.Timeout), errTimedOut)
	defer cancel()

	waiters := make([]*waiter, len(goals))
	for i, goal := range goals {
		waiters[i] = &waiter{x: x, awaited: goal}
	}
	errs := []error{parallel.Each(waiters, func(w *waiter) error {
		w.err = w.wait(ctx)
		if w.err != nil {
			stop(errOtherFailed)
		}
		return nil
	})}
	for _, w := range waiters {
		errs = append(errs, w.err)
	}
	return errors.Join(slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, errOtherFailed) })...)
}
