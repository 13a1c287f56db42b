package planner

import (
	"context"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A planned release is the results of its stages.
type planned struct {
	*subject
	draft
	observation
	// err is why it could not be planned.
	err error
}

// concluded completes the draft's facts with the observation.
func (r planned) concluded() planned {
	r.situation.Drifted = slices.ContainsFunc(r.objects(), r.touches)
	r.State = r.situation.State()
	r.Record = r.record
	r.Objects, r.Hooks, r.PodsToRestart = factsOf(r.objects()), factsOf(r.observation.hooks), factsOf(r.pods)
	r.Unmanaged = r.unmanaged()
	r.Deprecated = r.rendering != nil && r.revision.Record.Chart.Metadata.Deprecated
	for _, o := range r.objects() {
		o.Next = o.future()
	}
	for _, o := range slices.Concat(r.Objects, r.Hooks) {
		o.Sensitive = helm.SensitiveIn(r.sensitiveFields, o.Kind, o.Name)
	}
	return r
}

// withoutRecords frees the revisions, stored and new.
// Once the facts are complete, only its work and its traces need them.
func (r planned) withoutRecords() planned {
	s := *r.subject
	s.history = nil
	r.subject, r.revision, r.rendering = &s, nil, nil
	return r
}

func (r *planned) action() plan.Action {
	if r.err != nil {
		return plan.Unknown
	}
	return r.State.Action()
}

// changes reports whether applying will, or may, write anything.
func (r *planned) changes() bool { return r.action() != plan.None }

// unmanaged returns the objects that the release has without owning them, so that no
// release deletes them on giving them up.
func (r *planned) unmanaged() map[release.Key]string {
	const inFolder = "moves to a chart's crds folder"
	reasons := map[release.Key]string{}
	for name := range r.request.Namespaces {
		reasons[release.Key{Kind: "Namespace", Name: name}] = "is among the manifest's namespaces"
	}
	for _, crd := range r.crds {
		reasons[crd.Key()] = inFolder
	}
	// With crds: skip, and in a rollback, the folder was not read.
	dropsCRD := slices.ContainsFunc(r.members, func(o *object) bool { return o.IsCRD() && o.Dropped() })
	if dropsCRD && len(r.crds) == 0 && r.action().MakesRevision() {
		for _, document := range r.revision.CRDs() {
			reasons[r.known.locate(document.Ref).Key()] = inFolder
		}
	}
	return reasons
}

// predictLosses completes the facts with what their writes destroy. With the footprint of
// a run that they undo, it first changes them to destroy only what that run made.
func predictLosses(ctx context.Context, releases []*planned, facts []*plan.Facts, undone *plan.Footprint) error {
	var groups []target.Writes
	for i, writes := range plan.AssignWrites(facts) {
		groups = append(groups, target.Writes{By: releases[i].cluster, Writes: writes})
	}
	inventory, writes, err := target.Survey(ctx, groups...)
	if err != nil {
		return err
	}
	if undone == nil {
		inventory.Predict(writes)
		return nil
	}
	inventory.Spare(writes, *undone)
	return parallel.Each(releases, func(r *planned) error { return r.retainClaims(ctx) })
}

// retainClaims lets an undo scale StatefulSets back without their claims going.
func (r *planned) retainClaims(ctx context.Context) error {
	var scaled []*object
	for _, o := range r.members {
		if o.Write != nil && o.Write.Retains && !o.Write.Deletes {
			o.Desired = plan.Retaining(o.Desired, plan.WhenScaled)
			o.ignored = slices.DeleteFunc(slices.Clone(o.ignored), plan.RetentionPolicy.Overlaps)
			scaled = append(scaled, o)
		}
	}
	return newObserver(r.subject, r.draft, r.action()).all(ctx, scaled)
}
