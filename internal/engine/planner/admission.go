package planner

import (
	"context"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// compareWithNew settles what the dry run of an update leaves open, by asking what the
// server would make of the object as a new one. A difference that admission made at its
// creation is then kept, and a dropped field that stays is told from a default.
func (v observer) compareWithNew(ctx context.Context, o *object) error {
	o.Retained = nil
	if refusal := o.DryRun.Refusal; o.DryRun.Skipped != "" || refusal.Unauthorized() || refusal.Is("Conflict") {
		return nil
	}
	unclaimed := o.merged.Unclaimed(o.Changes)
	if len(unclaimed) == 0 && len(o.merged.Unmoved(o.Changes)) == 0 {
		return nil
	}
	created, err := v.tryAsNew(ctx, o)
	if err != nil {
		return err
	}
	rewritten := slices.DeleteFunc(unclaimed, func(path diff.Path) bool {
		return !o.merged.Rewritten(path, created, o.DryRun.Refusal.Immutable())
	})
	if len(rewritten) > 0 {
		o.ignored = append(o.ignored, rewritten...)
		o.merge()
		if err := v.tryMerged(ctx, o); err != nil {
			return err
		}
	}
	o.Retained = slices.DeleteFunc(o.merged.Unmoved(o.Changes), func(path diff.Path) bool {
		return !o.merged.Retained(path, created)
	})
	return nil
}

// tryAsNew returns what the server would make of the desired object, or nil if it
// refuses. It takes another name, since a dry run under a taken one returns no object.
func (v observer) tryAsNew(ctx context.Context, o *object) (created map[string]any, err error) {
	const longestPrefix = 46 // With the suffix, that is the most that a CronJob may have.
	twin := release.InNamespace(o.Desired, o.Namespace)
	twin.SetName(o.Name[:min(len(o.Name), longestPrefix)] + "dryrun")
	_, err = v.try(ctx, o, func(ctx context.Context) (err error) {
		created, err = v.cluster.DryRun().Create(ctx, release.RefOf(twin.Object), twin.Object)
		return err
	})
	return created, err
}
