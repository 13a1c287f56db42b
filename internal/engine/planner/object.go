package planner

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// An object is the facts of one object, with what its write will need.
type object struct {
	plan.ObjectFacts
	// rendered is Desired as the chart wrote it.
	rendered map[string]any
	// versions holds it as of each recent revision, newest first.
	versions []map[string]any
	ignored  []diff.Path
	// merged is nil unless it is both live and desired.
	merged *merge.Result
	// uid identifies the live object, even one that is being deleted.
	uid types.UID
	// newSchema says that this plan creates or changes the object's CRD.
	newSchema bool
	// replace says that an update overwrites it whole, or that a hook deletes its predecessor.
	replace bool
}

func factsOf(objects []*object) []*plan.ObjectFacts {
	facts := make([]*plan.ObjectFacts, len(objects))
	for i, o := range objects {
		facts[i] = &o.ObjectFacts
	}
	return facts
}

// future returns the object as it will be sent.
func (o *object) future() map[string]any {
	if o.merged != nil {
		return o.merged.Object
	}
	return o.Desired
}

// maxAttempts bounds how often a busy object is read again for its dry run.
const maxAttempts = 5

// object reads an object and tries its write.
func (v observer) object(ctx context.Context, o *object) error {
	if v.kinds.ignoresStatus(o.Ref) {
		o.dropStatus()
	}
	for attempt := 1; ; attempt++ {
		if err := v.readLive(ctx, o); err != nil {
			return err
		}
		if err := v.predict(ctx, o); err != nil {
			return fmt.Errorf("%s: %w", o.Ref, err)
		}
		if !o.DryRun.Refusal.Is("Conflict") {
			return nil
		}
		if attempt == maxAttempts {
			o.DryRun = release.DryRunResult{Skipped: "it keeps changing"}
			return nil
		}
	}
}

func (v observer) readLive(ctx context.Context, o *object) error {
	apis := v.cluster.APIs()
	o.newSchema = v.kinds.getsNewSchema(o.Ref)
	o.Unserved, o.ServedAs = !apis.Serves(o.Ref), apis.ServedAs(o.Ref)
	if o.newSchema {
		o.RemovedAPI = ""
	}
	readAs := o.Ref
	if o.Unserved && len(o.ServedAs) > 0 {
		readAs.APIVersion = o.ServedAs[0]
		if o.Desired == nil {
			o.Ref = readAs
		}
	}

	live, err := v.cluster.Get(ctx, readAs)
	if o.Is("", "Secret") { // An error may quote it.
		v.cluster.Secrets.AddObject(live)
	}
	switch {
	case apierrors.IsForbidden(err):
		o.Unreadable, o.Live = true, o.Stored
		if o.Role == plan.RoleCRD && v.servesDefined(o) {
			o.Live = o.Desired
		}
	case err != nil:
		return fmt.Errorf("cannot read %s: %w", o.Ref, err)
	case release.Terminating(live) && o.Desired != nil:
		o.uid, o.Live = release.UID(live), nil
	default:
		o.uid, o.Live = release.UID(live), live
	}
	return nil
}

// servesDefined tells whether a CRD exists to a user who may not read it.
func (v observer) servesDefined(crd *object) bool {
	wanted := plan.ObjectFacts{Ref: crd.Ref, Desired: crd.Desired}
	return slices.ContainsFunc(plan.Definitions([]*plan.ObjectFacts{&wanted}, true), func(d plan.Definition) bool {
		return len(v.cluster.APIs().ServedAs(release.Ref{APIVersion: d.Group + "/", Kind: d.Kind})) > 0
	})
}

// predict finds out what the object will become.
func (v observer) predict(ctx context.Context, o *object) (err error) {
	repair := v.action == plan.Repair
	switch {
	case repair && o.Live == nil && (expires(o) || o.Unserved && !o.newSchema):
		o.Desired = nil
		return nil
	case o.Dropped():
		return v.tryDelete(ctx, o)
	case o.Desired == nil:
		return nil
	case o.Live == nil:
		o.Changes = plan.Addition(o.rendered)
		return v.tryCreate(ctx, o)
	case o.Role == plan.RoleCRD && v.options.CRDs != release.CRDsUpdate: // There is no write to try.
		o.Changes = merge.Merge(merge.Input{Desired: o.Desired, Live: o.Live, Ignored: o.ignored}).AnyChange()
		return nil
	}

	o.replace = v.options.ForceReplace && o.Role == plan.RoleMember && v.action.MakesRevision()
	o.merge()
	if v.action == plan.Upgrade {
		o.Ignored = o.ignoredEdits()
	}
	if slices.ContainsFunc(o.Changes, func(c diff.Change) bool { return c.Path.Is(plan.Replicas) }) {
		o.Autoscaled = merge.IsAutoscaler(o.merged.Manager(plan.Replicas))
		if !o.Autoscaled {
			if o.Autoscaled, err = v.cluster.HasAutoscaler(ctx, o.Ref); err != nil {
				return err
			}
		}
		if o.Autoscaled && repair {
			o.ignored = append(o.ignored, plan.Replicas)
		}
		if o.Autoscaled {
			o.merge()
		}
	}
	if err := v.tryMerged(ctx, o); err != nil {
		return err
	}
	return v.compareWithNew(ctx, o)
}

// tryMerged tries the update, if there may be one.
func (v observer) tryMerged(ctx context.Context, o *object) error {
	o.DryRun, o.Replacement = release.DryRunResult{}, release.DryRunResult{}
	// A new field that the Go types do not know shows only in a dry run.
	if len(o.Changes) == 0 && (!o.merged.Edited() || o.merged.Empty()) {
		return nil
	}
	err := v.tryUpdate(ctx, o)
	if o.merged.Futile(o.Changes) {
		o.Changes = nil
	}
	return err
}

func (o *object) merge() {
	o.merged = merge.Merge(merge.Input{
		Stored: o.versions, Desired: o.Desired, Live: o.Live, Ignored: o.ignored, Replace: o.replace,
	})
	o.Changes = o.merged.Estimate()
	o.Drift = slices.DeleteFunc(slices.Clone(o.merged.Drift), func(d plan.Drift) bool {
		return o.Autoscaled && d.Path.Is(plan.Replicas)
	})
}

// ignoredEdits returns the fields that the chart changes and that keep their live
// value. A generated one is most likely ignored for being so.
func (o *object) ignoredEdits() []diff.Path {
	if len(o.ignored) == 0 || o.Stored == nil {
		return nil
	}
	var paths []diff.Path
	for _, edit := range plan.Unexplained(plan.Leaves(diff.Trees(o.Stored, o.Desired)), o.Generated) {
		live, _ := edit.Path.In(o.Live)
		if diff.AnyContains(o.ignored, edit.Path) && edit.Op != diff.OpRemove && !diff.Equal(live, edit.To) {
			paths = append(paths, edit.Path)
		}
	}
	return paths
}

// expires reports whether the cluster removes the object once it has run.
func expires(o *object) bool {
	ttl, _ := diff.Fields("spec", "ttlSecondsAfterFinished").In(o.Desired)
	return o.Is("batch", "Job") && ttl != nil
}

// all observes objects at once.
func (v observer) all(ctx context.Context, objects []*object) error {
	return parallel.Each(objects, func(o *object) error { return v.object(ctx, o) })
}
