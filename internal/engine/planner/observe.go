package planner

import (
	"context"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// An observation is what the cluster says of a draft.
type observation struct {
	// prerequisites are written before the release's record and hooks.
	prerequisites []*object
	members       []*object
	hooks         []*object
	pods          []*object
	// known holds the kinds that all of them bring.
	known  kinds
	record plan.RecordFacts
}

func (o observation) objects() []*object { return slices.Concat(o.prerequisites, o.members) }

// An observer reads objects and tries their writes, for one action.
type observer struct {
	*subject
	action    plan.Action
	options   release.Options
	kinds     kinds
	generated plan.Differences
}

func newObserver(s *subject, d draft, action plan.Action) observer {
	return observer{subject: s, action: action, options: d.Policy.Options, kinds: d.kinds, generated: d.generated}
}

func (v observer) recreates() bool { return v.options.OnImmutable == release.ImmutableRecreate }

// observe finds out what applying a draft would do to the cluster.
func observe(ctx context.Context, s *subject, d draft) (o observation, err error) {
	if d.revision == nil {
		return observation{known: d.kinds}, nil
	}
	v := newObserver(s, d, d.State.Action())
	if d.State.KeepsRevision() {
		v.action = plan.Repair
	}
	members := d.deployed
	if members == nil {
		if members, err = v.members(ctx, d.revision, d.crds); err != nil {
			return o, err
		}
	}
	v.kinds = members.kinds
	o = observation{prerequisites: d.crds, members: members.objects}
	if s.goal.rendersChart() {
		if o, err = v.withNamespaces(ctx, o); err != nil {
			return o, err
		}
	}
	if err := v.excuseOtherRun(ctx, o.objects()); err != nil {
		return o, err
	}
	if o.hooks, o.known, err = v.hooks(ctx, d.revision); err != nil {
		return o, err
	}
	if o.pods, err = v.podsToRestart(ctx, o.members); err != nil {
		return o, err
	}
	if o.record, err = v.record(ctx, d.revision, o.objects()); err != nil {
		return o, err
	}
	return o, nil
}

// touches reports whether applying will write or drop the object.
func (d draft) touches(o *object) bool {
	return (o.Writes() || o.Dropped()) && !d.LeavesAlone(&o.ObjectFacts)
}

// excuseOtherRun drops the refusal of an object that appeared between its read and
// its dry run, if another run has begun a revision meanwhile. The chart is not at
// fault then: the plan is stale, and applying it says so and names that run.
func (v observer) excuseOtherRun(ctx context.Context, objects []*object) error {
	for _, o := range objects {
		if !o.DryRun.Refusal.Is("AlreadyExists") {
			continue
		}
		head, err := v.cluster.Store.Head(ctx, v.goal.ID)
		if err != nil || head == v.history.Head() {
			return err
		}
		o.DryRun = release.DryRunResult{Skipped: "another run is applying the release"}
	}
	return nil
}

// podsToRestart lists the pods that recreatePods will delete.
func (v observer) podsToRestart(ctx context.Context, members []*object) ([]*object, error) {
	if !v.options.RecreatePods || v.action != plan.Upgrade && v.action != plan.Rollback {
		return nil, nil
	}
	var found []*object
	for _, o := range members {
		if o.Desired == nil || o.Group() != "apps" {
			continue
		}
		pods, err := v.cluster.Pods(ctx, o.Ref, o.Live)
		if err != nil {
			return nil, err
		}
		for _, pod := range pods {
			ref := release.Ref{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name}
			found = append(found, &object{uid: pod.UID, ObjectFacts: plan.ObjectFacts{Ref: ref}})
		}
	}
	return found, parallel.Each(found, func(pod *object) error { return v.tryDelete(ctx, pod) })
}

// record tries the writes to the release's history.
func (v observer) record(ctx context.Context, r *helm.Revision, objects []*object) (f plan.RecordFacts, err error) {
	f.Kind = "Secret"
	if strings.HasPrefix(v.cluster.Driver, "configmap") {
		f.Kind = "ConfigMap"
	}
	purge := v.action == plan.Uninstall && !v.options.KeepHistory
	if purge {
		f.Added = -len(v.history.Entries)
	}
	if v.action.MakesRevision() {
		if f.Added = 1; v.options.MaxHistory > 0 {
			f.Added = min(1, v.options.MaxHistory-len(v.history.Entries))
		}
		if f.Size, f.Files, err = helm.Measure(r.Record); err != nil {
			return f, err
		}
	}
	// A repair writes no record, but the dry run tells read-only credentials.
	refused := slices.ContainsFunc(objects, func(o *object) bool { return o.DryRun.Refusal != nil })
	if v.request.NoPreflight || v.action == plan.Repair && !refused {
		return f, nil
	}
	f.DryRun, err = cluster.Try(ctx, func(ctx context.Context) error {
		return v.cluster.Store.TryWrites(ctx, v.goal.ID, v.head.Revision, purge)
	})
	return f, err
}
