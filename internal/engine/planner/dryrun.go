package planner

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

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
	if err == nil && o.DryRun.Refusal.NoNamespace() {
		o.DryRun, _, err = v.validateElsewhere(ctx, o.Ref, o.Desired, o.DryRun)
	}
	if o.uid != "" { // It is being deleted, and the write waits for that.
		excuseExisting(&o.DryRun)
	}
	if err != nil || o.uid == "" && !o.DryRun.Refusal.Says("object is being deleted") {
		return err
	}
	o.Terminating, err = v.cluster.Get(ctx, o.Ref)
	return unlessForbidden(err)
}

// validateElsewhere completes the result for an object whose namespace is missing, with a dry
// run in the one that every cluster has. Validation is the same there, and admission is not.
// It also returns the refusal that the object met there, whatever its cause.
func (v observer) validateElsewhere(
	ctx context.Context, ref release.Ref, object map[string]any, result release.DryRunResult,
) (release.DryRunResult, *release.Refusal, error) {
	ref.Namespace = metav1.NamespaceDefault
	there, _, err := v.tryNew(ctx, ref, release.InNamespace(object, ref.Namespace).Object)
	switch refusal := there.Refusal; {
	case ref.Is("", "Pod") && refusal.AboveLimit():
		// The limit may be a default of that namespace alone.
	case refusal.Malformed():
		result.Refusal = refusal
	case refusal == nil, refusal.Is("AlreadyExists"):
		result.Validated = true
	}
	for _, warning := range there.Warnings {
		if release.AboutField(warning) {
			result.Warnings = append(result.Warnings, warning)
		}
	}
	return result, there.Refusal, err
}

// tryNew makes a dry run of creating an object, and returns what the server made of it.
func (v observer) tryNew(
	ctx context.Context, ref release.Ref, object map[string]any,
) (result release.DryRunResult, admitted map[string]any, err error) {
	result, err = cluster.Try(ctx, func(ctx context.Context) (err error) {
		admitted, err = v.cluster.DryRun().Create(ctx, ref, object)
		return err
	})
	return result, admitted, err
}

func (v observer) dryCreate(o *object) func(context.Context) error {
	return func(ctx context.Context) error {
		after, err := v.cluster.DryRun().Create(ctx, o.Ref, o.Desired)
		o.admit(after)
		return err
	}
}

// admit keeps what the server made of the object, where later checks go by that.
func (o *object) admit(after map[string]any) {
	if o.MakesPods() || o.Is("", "PersistentVolumeClaim", "Service") {
		o.Admitted = after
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
			o.admit(after)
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
