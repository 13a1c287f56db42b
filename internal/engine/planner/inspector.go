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

// An Inspector holds the newest revision of a release against the cluster, as often as it is asked,
// and reads its record only once. It is for one goroutine at a time.
type Inspector struct {
	subject *subject
	// Record describes that revision.
	Record plan.Record
}

// NewInspector reads a release's history. The spec gives the options by which drift is judged.
func NewInspector(ctx context.Context, c *target.Cluster, spec release.Spec) (*Inspector, error) {
	// Looking takes only the user's own rights.
	spec.ImpersonateServiceAccount, spec.Stated = "", []string{"impersonateServiceAccount"}
	spec.Absent = false
	request := &Request{PlanOnly: true, noWait: true}
	discovered := func() error { return nil }
	s, err := load(ctx, subject{goal: Goal{Spec: spec, Intent: Repair}, request: request, cluster: c}, discovered)
	if err != nil {
		return nil, c.Secrets.Error(err)
	}
	if s.head.Revision == 0 {
		return nil, helm.ErrNoRelease
	}
	// Dry runs tell drift from what webhooks do, and only a deployed revision has drift.
	request.NoPreflight = s.head.Status != release.Deployed
	for _, r := range s.history.Recent {
		c.Secrets.AddLanded(r.Values)
	}
	return &Inspector{s, s.history.Describe(s.history.Head(), c.Secrets)}, nil
}

// Members returns where the revision's objects are.
func (i *Inspector) Members() (refs []release.Ref) {
	if recent := i.subject.history.Recent; len(recent) > 0 {
		kinds := kindsFor(i.subject)
		for _, document := range recent[0].Members {
			refs = append(refs, kinds.locate(document.Ref))
		}
	}
	return refs
}

// Inspect reads the revision's objects, and judges their health and their drift.
func (i *Inspector) Inspect(ctx context.Context) *plan.Inspection {
	s, secrets := i.subject, i.subject.cluster.Secrets
	inspection := &plan.Inspection{Holder: s.head.Holder, HolderDead: s.head.HolderDead}
	if len(s.history.Recent) == 0 {
		return inspection
	}
	newest, d := s.history.Recent[0], newDraft(s)
	members, err := newObserver(s, d, plan.Repair).members(ctx, newest, nil)
	if err == nil {
		wanted := slices.DeleteFunc(slices.Clone(members.objects), func(o *object) bool { return o.rendered == nil })
		inspection.Objects, err = parallel.Map(wanted, func(o *object) (plan.ObjectHealth, error) {
			return s.health(ctx, o), nil
		})
	}
	if err != nil {
		inspection.Error = secrets.Message(err.Error())
	} else if s.head.Status == release.Deployed && d.Policy.Drift != release.DriftIgnore {
		inspection.Repair = repairOf(s, d.repairing(newest), members)
	}
	inspection.Notes, inspection.Tests = secrets.Text(newest.Record.Info.Notes), len(newest.HookRuns(plan.Test))
	return inspection
}

// repairOf returns the plan that undoes drift, or nil if there is none.
func repairOf(s *subject, d draft, members *membership) *plan.Release {
	observed := observation{members: members.objects, known: members.kinds}
	r := planned{subject: s, draft: d, observation: observed}.concluded()
	if r.State != plan.Drifted {
		return nil
	}
	r.RegisterSecrets(s.cluster.Secrets)
	return &plan.Build(s.cluster.Context, []*plan.Facts{&r.Facts}, s.cluster.Secrets).Releases[0]
}

func (s *subject) health(ctx context.Context, o *object) plan.ObjectHealth {
	h := plan.ObjectHealth{Ref: o.Ref}
	h.Name = s.cluster.Secrets.Name(h.Name)
	switch {
	case o.Unreadable:
		h.Health, h.Message = plan.Unreadable, "you may not read it"
	case o.Live == nil && o.Unserved:
		h.Health, h.Message = plan.Absent, "the cluster no longer has its kind"
	case o.Live == nil && o.Desired == nil:
		h.Message = "it has expired"
	case o.Live == nil && o.uid != "":
		h.Health, h.Message = plan.Absent, "it is being deleted"
	case o.Live == nil:
		h.Health, h.Message = plan.Absent, "it does not exist"
	default:
		verdict := s.cluster.Health(ctx, o.Ref, o.Live)
		h.Message = s.cluster.Secrets.Message(verdict.Message)
		if verdict.Failed {
			h.Health = plan.Broken
		} else if !verdict.Done {
			h.Health = plan.NotReady
		}
	}
	return h
}
