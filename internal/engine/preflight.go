package engine

import (
	"context"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// try makes a dry run, unless its answer would say nothing.
func (p *planner) try(ctx context.Context, o *object, dryRun func(context.Context) error) (plan.Trial, error) {
	switch {
	case o.newSchema && o.Desired != nil:
		return plan.Trial{Skipped: "this plan creates or changes their CRD first"}, nil
	case o.Unserved && o.Desired != nil:
		return plan.Trial{}, nil
	// Only the server knows which fields are immutable.
	case p.request.NoPreflight && (o.merged == nil || !p.facts.Policy.RecreateImmutable):
		return plan.Trial{Skipped: "of --no-preflight"}, nil
	default:
		return cluster.Try(ctx, dryRun)
	}
}

func (p *planner) tryCreate(ctx context.Context, o *object) (err error) {
	o.Trial, err = p.try(ctx, o, p.dryCreate(o))
	if o.uid != "" { // It is being deleted, and the write waits for that.
		forgiveExisting(&o.Trial)
	}
	return err
}

func (p *planner) dryCreate(o *object) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := p.cluster.DryRun().Create(ctx, o.Ref, o.Desired)
		return err
	}
}

// forgiveExisting clears a refusal that the object's deletion will lift. The
// server only notices a taken name after admission and validation.
func forgiveExisting(trial *plan.Trial) {
	if refusal := trial.Refusal; refusal != nil && (refusal.Reason == "AlreadyExists" || refusal.HeldByPredecessor()) {
		trial.Refusal = nil
	}
}

func (p *planner) tryUpdate(ctx context.Context, o *object) (err error) {
	o.Trial, err = p.try(ctx, o, func(ctx context.Context) error {
		after, err := p.cluster.DryRun().Update(ctx, o.Ref, o.merged)
		if err == nil && !o.Unreadable {
			o.Changes = merge.Changes(o.Live, after)
		}
		return err
	})
	if err != nil || !o.Trial.Refusal.Immutable() || !p.facts.Policy.RecreateImmutable {
		return err
	}
	o.Replacement, err = p.try(ctx, o, func(ctx context.Context) error {
		if err := p.cluster.DryRun().Delete(ctx, o.Ref, ""); err != nil {
			return err
		}
		return p.dryCreate(o)(ctx)
	})
	forgiveExisting(&o.Replacement)
	return err
}

func (p *planner) tryDelete(ctx context.Context, o *object) (err error) {
	if !release.Terminating(o.Live) {
		o.Trial, err = p.try(ctx, o, func(ctx context.Context) error { return p.cluster.DryRun().Delete(ctx, o.Ref, "") })
	}
	return err
}
