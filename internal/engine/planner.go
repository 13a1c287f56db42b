package engine

import (
	"context"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// A planner gathers the facts of one release. Install, upgrade, revert and
// uninstall differ only in the revision that they draft.
type planner struct {
	*Engine
	request *Request
	goal    Goal
	charts  *charts.Loader
	// needs have finished gathering before this one starts.
	needs []*planner

	facts   *plan.Facts
	history *helm.History
	// stored holds the contents of history.Recent.
	stored []*contents
	// draft is the revision to store, or the one to uninstall or repair.
	draft *release.Release
	// prerequisites are written before the release's record and hooks.
	prerequisites []*object
	members       []*object
	inputs        []clusterInput
	// generated is how two renders of the draft differ.
	generated differences
	// definitions are the kinds that its CRDs define.
	definitions []plan.Definition
}

func newPlanner(e *Engine, request *Request, goal Goal, loader *charts.Loader) *planner {
	return &planner{Engine: e, request: request, goal: goal, charts: loader, facts: &plan.Facts{
		ID: goal.ID(), Action: plan.None, Sensitive: slices.Clone(goal.SensitivePaths),
		Policy: plan.Policy{
			Allow:             slices.Concat(goal.Allow, request.Allow),
			TakeOwnership:     goal.TakeOwnership,
			RecreateImmutable: goal.OnImmutable == manifest.ImmutableRecreate,
			UpdateCRDs:        goal.CRDs == manifest.CRDsUpdate,
			ReportDrift:       goal.Drift == manifest.DriftReport,
			Recover:           request.Recover,
			PlanOnly:          request.PlanOnly,
		},
	}}
}

func (p *planner) gather(ctx context.Context) error {
	if err := p.readHistory(ctx); err != nil {
		return err
	}
	var err error
	switch {
	case p.goal.Revert:
		err = p.draftRollback(ctx)
	case p.goal.State == manifest.Absent:
		err = p.draftUninstall(ctx)
	default:
		err = p.draftFromChart(ctx)
	}
	if err != nil || p.facts.Action == plan.None || p.facts.Action == plan.Deferred {
		return err
	}
	if err := p.observeHooks(ctx); err != nil {
		return err
	}
	return p.observeRecord(ctx)
}

func (p *planner) readHistory(ctx context.Context) (err error) {
	if p.history, err = p.store.History(ctx, p.facts.ID); err != nil {
		return err
	}
	if head := p.history.Head(); head.Revision > 0 {
		p.facts.Head = &plan.Head{Revision: head.Revision, Status: head.Status}
	}
	for _, r := range p.history.Recent {
		if err := p.learnFrom(r); err != nil {
			return err
		}
		stored, err := parseContents(r)
		if err != nil {
			return err
		}
		p.stored = append(p.stored, stored)
	}
	if base := p.history.Base(); base != nil {
		p.facts.Head.Age = time.Since(p.history.Recent[0].Info.LastDeployed.Time)
		p.facts.OldValues = base.Config
		p.facts.Chart = plan.Chart{Name: base.Chart.Name(), From: base.Chart.Metadata.Version}
	}
	return nil
}

// learnFrom keeps secret what was declared so when a revision was written.
func (p *planner) learnFrom(r *release.Release) error {
	stamp, err := helm.StampOf(r)
	p.facts.Sensitive = append(p.facts.Sensitive, stamp.Sensitive...)
	p.config.Secrets.AddValues(r.Config, p.facts.Sensitive)
	return err
}

// aimAt makes draft the wanted revision.
func (p *planner) aimAt(draft *release.Release) {
	p.draft, p.facts.NewValues = draft, draft.Config
	chart := &p.facts.Chart
	if chart.Name != draft.Chart.Name() {
		chart.FromName = chart.Name
	}
	chart.Name, chart.To = draft.Chart.Name(), draft.Chart.Metadata.Version
}

func (p *planner) draftRollback(ctx context.Context) error {
	target, err := p.history.Revision(p.goal.RevertTo)
	if err != nil {
		return err
	}
	if err := p.learnFrom(target); err != nil {
		return err
	}
	p.facts.Action, p.facts.Restores = plan.Rollback, target.Version
	p.aimAt(target)
	wanted, err := parseContents(target)
	if err != nil {
		return err
	}
	return p.observeMembers(ctx, wanted.members)
}

func (p *planner) draftUninstall(ctx context.Context) error {
	if len(p.history.Recent) == 0 {
		return nil
	}
	p.facts.Action, p.draft = plan.Uninstall, p.history.Recent[0]
	return p.observeMembers(ctx, nil)
}

func (p *planner) objects() []*object { return slices.Concat(p.prerequisites, p.members) }

// finish returns the facts, once gathering has ended.
func (p *planner) finish() *plan.Facts {
	p.facts.Objects = factsOf(p.objects())
	return p.facts
}

// changing reports whether applying will, or may, write anything.
func (p *planner) changing() bool {
	if p.facts.Action == plan.Repair {
		return slices.ContainsFunc(p.objects(), func(o *object) bool { return o.Writes() })
	}
	return p.facts.Action != plan.None
}
