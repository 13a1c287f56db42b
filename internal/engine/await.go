package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// awaited is an object and what is awaited of it.
type awaited struct {
	plan.Ref
	judge cluster.Judge
}

var (
	errTimedOut    = errors.New("timed out")
	errOtherFailed = errors.New("another object failed")
)

// await watches objects until all are done, one has failed for good, or the
// release's timeout has passed. The error names each culprit.
func (x *executor) await(goals ...awaited) error {
	ctx, stop := context.WithCancelCause(x.ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, x.job.Timeout, errTimedOut)
	defer cancel()

	errs := make([]error, len(goals))
	indexes := make([]int, len(goals))
	for i := range indexes {
		indexes[i] = i
	}
	panicked := forEach(indexes, func(i int) error {
		if errs[i] = x.awaitOne(ctx, goals[i]); errs[i] != nil {
			stop(errOtherFailed)
		}
		return nil
	})
	return errors.Join(append(slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, errOtherFailed) }), panicked)...)
}

func (x *executor) awaitOne(ctx context.Context, goal awaited) error {
	var last cluster.Verdict
	var waited bool
	err := x.cluster.Until(ctx, goal.Ref, func(object map[string]any) bool {
		verdict := goal.judge(object)
		verdict.Message = x.config.Secrets.Text(verdict.Message)
		if verdict != last && !verdict.Failed && (waited || !verdict.Done) {
			x.report(goal.Ref, verdict.Done, verdict.Message)
			waited = true
		}
		last = verdict
		return verdict.Done || verdict.Failed
	})
	switch {
	case errors.Is(err, errTimedOut):
		return fmt.Errorf("%s timed out after %s: %s", goal.Ref, x.job.Timeout, last.Message)
	case err != nil && x.ctx.Err() != nil:
		return fmt.Errorf("%s was not waited for to the end: %s", goal.Ref, last.Message)
	case err != nil:
		return x.blame(goal.Ref, err)
	case last.Failed:
		return fmt.Errorf("%s failed: %s", goal.Ref, last.Message)
	default:
		return nil
	}
}
