package planner

import (
	"context"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// try makes a dry run, unless its answer would say nothing.
func (v observer) try(
	ctx context.Context, o *object, dryRun func(context.Context) error,
) (release.DryRunResult, error) {
	switch {
	case o.newSchema && o.Desired != nil:
		return release.DryRunResult{Skipped: "this plan creates or changes their CRD first"}, nil
	case o.Unserved && o.Desired != nil:
		return release.DryRunResult{}, nil
	// Only the server knows which fields are immutable.
	case v.request.NoPreflight && (o.merged == nil || !v.recreates()):
		return release.DryRunResult{Skipped: "of --no-preflight"}, nil
	default:
		return cluster.Try(ctx, dryRun)
	}
}

func (v observer) tryCreate(ctx context.Context, o *object) (err error) {
	o.DryRun, err = v.try(ctx, o, v.dryCreate(o))
	if o.uid != "" { // It is being deleted, and the write waits for that.
		excuseExisting(&o.DryRun)
	}
	return err
}

func (v observer) dryCreate(o *object) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := v.cluster.DryRun().Create(ctx, o.Ref, o.Desired)
		return err
	}
}

// excuseExisting clears a refusal that the object's deletion will lift. The
// server only notices a taken name after admission and validation.
func excuseExisting(result *release.DryRunResult) {
	if result.Refusal.Is("AlreadyExists") || result.Refusal.ByPredecessor() {
		result.Refusal = nil
	}
}

func (v observer) tryUpdate(ctx context.Context, o *object) (err error) {
	o.DryRun, err = v.try(ctx, o, func(ctx context.Context) error {
		after, err := target.Update(ctx, v.cluster.DryRun(), o.Ref, o.merged)
		if err == nil && !o.Unreadable {
			o.Changes = merge.Changes(o.Live, after)
		}
		return err
	})
	if err != nil || !o.DryRun.Refusal.Immutable() || !v.recreates() {
		return err
	}
	o.Replacement, err = v.try(ctx, o, func(ctx context.Context) error {
		if err := v.dryDelete(o)(ctx); err != nil {
			return err
		}
		return v.dryCreate(o)(ctx)
	})
	excuseExisting(&o.Replacement)
	return err
}

func (v observer) tryDelete(ctx context.Context, o *object) (err error) {
	if !release.Terminating(o.Live) {
		o.DryRun, err = v.try(ctx, o, v.dryDelete(o))
	}
	return err
}

func (v observer) dryDelete(o *object) func(context.Context) error {
	return func(ctx context.Context) error { return v.cluster.DryRun().Delete(ctx, o.Ref, "") }
}
