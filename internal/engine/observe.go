package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// observeMembers compares the wanted objects with the stored and the live ones.
func (p *planner) observeMembers(ctx context.Context, wanted []helm.Document) error {
	// CRDs go first: they decide the scope and the schema of other objects.
	crds := slices.DeleteFunc(p.collectMembers(wanted), func(o *object) bool { return !o.IsCRD() })
	if err := forEach(crds, func(o *object) error { return p.observe(ctx, o) }); err != nil {
		return err
	}
	p.define(crds)

	p.members = p.collectMembers(wanted)
	for i, o := range p.members {
		if o.IsCRD() {
			p.members[i], crds = crds[0], crds[1:]
		}
	}
	if err := forEach(p.members, func(o *object) error {
		if o.IsCRD() {
			return nil
		}
		return p.observe(ctx, o)
	}); err != nil {
		return err
	}
	if err := p.foldAliases(ctx); err != nil {
		return err
	}
	return p.observeStrays(ctx)
}

// maxLooks bounds how often a busy object is read again for its dry run.
const maxLooks = 5

// observe reads an object and tries its write.
func (p *planner) observe(ctx context.Context, o *object) error {
	for look := 1; ; look++ {
		if err := p.readLive(ctx, o); err != nil {
			return err
		}
		if err := p.foretell(ctx, o); err != nil {
			return fmt.Errorf("%s: %w", o.Ref, err)
		}
		if refusal := o.Trial.Refusal; refusal == nil || refusal.Reason != "Conflict" {
			return nil
		}
		if look == maxLooks {
			o.Trial = plan.Trial{Skipped: "it keeps changing"}
			return nil
		}
	}
}

func (p *planner) readLive(ctx context.Context, o *object) error {
	apis := p.cluster.APIs()
	o.newSchema = p.getsNewSchema(o.Ref)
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

	live, err := p.cluster.Get(ctx, readAs)
	switch {
	case apierrors.IsForbidden(err):
		o.Unreadable, o.Live = true, o.Stored
		if o.Role == plan.RoleCRD && p.servesDefined(o) {
			o.Live = o.Desired
		}
	case err != nil:
		return fmt.Errorf("cannot read %s: %w", o.Ref, err)
	case release.Terminating(live) && o.Desired != nil:
		o.uid, o.Live = string(release.UID(live)), nil
	default:
		o.uid, o.Live = string(release.UID(live)), live
	}
	return nil
}

// servesDefined tells whether a CRD exists to a user who may not read it.
func (p *planner) servesDefined(crd *object) bool {
	wanted := plan.ObjectFacts{Ref: crd.Ref, Desired: crd.Desired}
	return slices.ContainsFunc(plan.Definitions([]*plan.ObjectFacts{&wanted}, true), func(d plan.Definition) bool {
		return len(p.cluster.APIs().ServedAs(release.Ref{APIVersion: d.Group + "/", Kind: d.Kind})) > 0
	})
}

// foretell finds out what the object will become.
func (p *planner) foretell(ctx context.Context, o *object) (err error) {
	repair := p.facts.Action == plan.Repair
	switch {
	case repair && o.Live == nil && (expires(o) || o.Unserved && !o.newSchema):
		o.Desired = nil
		return nil
	case o.Dropped():
		return p.tryDelete(ctx, o)
	case o.Desired == nil:
		return nil
	case o.Live == nil:
		o.Changes = addition(o.rendered)
		return p.tryCreate(ctx, o)
	case o.Role == plan.RoleCRD && p.facts.LeavesAlone(&o.ObjectFacts): // There is no write to try.
		o.Changes = merge.Merge(merge.Input{Desired: o.Desired, Live: o.Live, Ignored: o.ignored}).SomeChanges()
		return nil
	}

	o.replace = p.goal.ForceReplace && o.Role == plan.RoleMember && p.facts.Action.MakesRevision()
	o.merge()
	if p.facts.Action == plan.Upgrade {
		o.Ignored = o.ignoredEdits()
	}
	if slices.ContainsFunc(o.Changes, func(c diff.Change) bool { return c.Path.Is(plan.Replicas) }) {
		o.Autoscaled = merge.IsAutoscaler(o.merged.Manager(plan.Replicas))
		if !o.Autoscaled {
			if o.Autoscaled, err = p.cluster.HasAutoscaler(ctx, o.Ref); err != nil {
				return err
			}
		}
		if o.Autoscaled && repair {
			o.ignored = append(o.ignored, plan.Replicas)
			o.merge()
		}
		o.Drift = slices.DeleteFunc(o.Drift, func(d plan.Drift) bool { return o.Autoscaled && d.Path.Is(plan.Replicas) })
	}
	// A new field that the Go types do not know shows only in a dry run.
	edited := slices.ContainsFunc(o.versions, func(stored map[string]any) bool { return !diff.Equal(stored, o.Desired) })
	if len(o.Changes) == 0 && (!edited || o.merged.Empty()) {
		return nil
	}
	return p.tryUpdate(ctx, o)
}

func (o *object) merge() {
	o.merged = merge.Merge(merge.Input{Stored: o.versions, Desired: o.Desired, Live: o.Live, Ignored: o.ignored, Replace: o.replace})
	o.Changes, o.Drift = o.merged.Estimate(), o.merged.Drift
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

// observeDoomedPods lists the pods that recreatePods will delete.
func (p *planner) observeDoomedPods(ctx context.Context) error {
	if !p.goal.RecreatePods || p.facts.Action != plan.Upgrade && p.facts.Action != plan.Rollback {
		return nil
	}
	for _, o := range p.members {
		if o.Desired == nil || o.Group() != "apps" {
			continue
		}
		pods, err := p.cluster.Pods(ctx, o.Ref, o.Live)
		if err != nil {
			return err
		}
		for _, pod := range pods {
			doomed := &object{uid: string(pod.UID), ObjectFacts: plan.ObjectFacts{Ref: release.Ref{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name}}}
			if err := p.tryDelete(ctx, doomed); err != nil {
				return err
			}
			p.doomedPods = append(p.doomedPods, doomed)
		}
	}
	p.facts.DoomedPods = factsOf(p.doomedPods)
	return nil
}
