package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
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
func (j *job) goals() []awaited {
	var goals []awaited
	for _, s := range j.Steps {
		switch {
		case !j.Wait, s.Unreadable, s.Action == plan.Keep, s.Action == "" && j.Action == plan.Repair:
		case s.Action == plan.Delete && j.Action == plan.Uninstall:
			goals = append(goals, awaited{s.Ref, cluster.Gone})
		case s.Desired != nil && s.Is("batch", "Job") && j.WaitForJobs:
			goals = append(goals, awaited{s.Ref, cluster.Finished})
		case s.Desired != nil && cluster.HasReadiness(s.Ref):
			goals = append(goals, awaited{s.Ref, cluster.Ready})
		}
	}
	for _, w := range j.WaitFor {
		goal := awaited{release.Ref{Kind: w.Kind, Namespace: cmp.Or(w.Namespace, j.Namespace), Name: w.Name}, cluster.Ready}
		if w.Condition != "" {
			goal.judge = cluster.Condition(w.Condition)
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
	ctx, cancel := context.WithTimeoutCause(ctx, x.job.Timeout, errTimedOut)
	defer cancel()

	vigils := make([]*vigil, len(goals))
	for i, goal := range goals {
		vigils[i] = &vigil{executor: x, awaited: goal}
	}
	errs := []error{forEach(vigils, func(v *vigil) error {
		v.err = v.keep(ctx)
		if v.err != nil {
			stop(errOtherFailed)
		}
		return nil
	})}
	for _, v := range vigils {
		errs = append(errs, v.err)
	}
	return errors.Join(slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, errOtherFailed) })...)
}
