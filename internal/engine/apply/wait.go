package apply

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

var (
	errTimedOut    = errors.New("timed out")
	errOtherFailed = errors.New("another object failed")
)

// awaited is an object and what is awaited of it. Without an API version, its
// kind is as a user wrote it, and may not exist yet.
type awaited struct {
	release.Ref
	judge cluster.Judge
}

// awaitedSteps returns the steps whose effect the release waits for.
func (w *Work) awaitedSteps() []*Step {
	return slices.DeleteFunc(slices.Clone(w.Steps), func(s *Step) bool {
		return !w.Waits() || s.Unreadable || s.Action == plan.Keep || s.Action == "" && w.Action == plan.Repair
	})
}

// awaitedOthers returns the release's waitFor, which an earlier revision may not satisfy.
func (w *Work) awaitedOthers() []release.WaitFor {
	if w.Action == plan.Uninstall || w.Action == plan.Rollback {
		return nil
	}
	return w.WaitFor
}

func (w *Work) refOf(other release.WaitFor) release.Ref {
	return release.Ref{Kind: other.Kind, Namespace: cmp.Or(other.Namespace, w.Namespace), Name: other.Name}
}

// baseline reads, before the release's writes, what it waits for after them.
func (x *executor) baseline() (cluster.Baseline, error) {
	var refs []release.Ref
	for _, s := range x.awaitedSteps() {
		if s.UID != "" && s.Desired != nil {
			refs = append(refs, s.Ref)
		}
	}
	for _, other := range x.awaitedOthers() {
		if kind, found := x.cluster.APIs().Find(other.Kind); found {
			ref := x.refOf(other)
			ref.APIVersion, ref.Kind = kind.APIVersion, kind.Kind
			refs = append(refs, ref)
		}
	}
	return x.cluster.Baseline(x.ctx, refs)
}

// goals returns what the release waits for after its writes.
func (x *executor) goals(before cluster.Baseline) []awaited {
	var goals []awaited
	for _, s := range x.awaitedSteps() {
		switch {
		case s.Action == plan.Delete && x.Action == plan.Uninstall:
			goals = append(goals, awaited{s.Ref, gone(s.UID)})
		case s.Desired == nil:
		case s.Is("batch", "Job") && x.WaitForJobs:
			goals = append(goals, awaited{s.Ref, cluster.Finished})
		case s.Is("", "PersistentVolumeClaim"):
			goals = append(goals, awaited{s.Ref, x.cluster.Bound(x.ctx)})
		case cluster.HasReadiness(s.Ref):
			goals = append(goals, awaited{s.Ref, x.cluster.Readiness(x.ctx, before)})
		}
	}
	for _, other := range x.awaitedOthers() {
		goal := awaited{x.refOf(other), x.cluster.Readiness(x.ctx, before)}
		if other.Condition != "" {
			goal.judge = cluster.Condition(other.Condition)
		}
		goals = append(goals, goal)
	}
	if len(x.PodsToRestart) > 0 {
		for i, goal := range goals {
			goals[i].judge = x.cluster.Restarted(x.ctx, x.ID, goal.judge)
		}
	}
	return goals
}

// gone awaits the end of the object of a UID, if that is known. A hook or a
// StatefulSet may give its name to another.
func gone(uid types.UID) cluster.Judge {
	return func(object map[string]any) cluster.Verdict {
		if uid != "" && release.UID(object) != uid {
			object = nil
		}
		return cluster.Gone(object)
	}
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
