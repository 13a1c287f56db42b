package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A planner gathers the facts of one release. Install, upgrade, revert and
// uninstall differ only in the revision that they draft.
type planner struct {
	*Engine
	request *Request
	goal    Goal
	// needs have finished gathering before this one starts.
	needs []*planner
	// namespaces are the declared ones that this release carries.
	namespaces []string

	facts   *plan.Facts
	parser  helm.Parser
	history *helm.History
	// stored holds the contents of history.Recent.
	stored []*contents
	// draft is the revision to store, or the one to uninstall or repair.
	draft *release.Release
	// prerequisites are written before the release's record and hooks.
	prerequisites []*object
	members       []*object
	hooks         []*object
	doomedPods    []*object
	inputs        []clusterInput
	// deadLease is the version of a lease whose holder was found dead.
	deadLease       string
	sensitiveFields []helm.SensitiveField
	// declaredInBase are the secret values of the revision that the plan compares with.
	declaredInBase []diff.Path
	// otherHistories are read only to find out whose hook made an object.
	otherHistories func() ([]*helm.History, error)
	// generated is how two renders of the draft differ.
	generated differences
	// rendering is what the draft was made from, if from a chart. It serves Trace.
	rendering *rendering
	tracing   sync.Mutex
	// definitions are the kinds that its CRDs define.
	definitions []plan.Definition
}

func newPlanner(e *Engine, request *Request, goal Goal) *planner {
	return &planner{Engine: e, request: request, goal: goal, parser: helm.Parser{}, facts: &plan.Facts{
		ID: goal.ID(), Action: plan.None, Orphan: goal.orphan, Expected: goal.Expected, Sensitive: slices.Clone(goal.SensitivePaths),
		Undo: request.undo,
		Policy: plan.Policy{
			Allow:               slices.Concat(goal.Allow, request.Allow),
			TakeOwnership:       goal.TakeOwnership,
			RecreateImmutable:   goal.OnImmutable == manifest.ImmutableRecreate,
			UpdateCRDs:          goal.CRDs == manifest.CRDsUpdate,
			ReportDrift:         goal.Drift == manifest.DriftReport,
			IgnoreUnknownFields: goal.DisableOpenAPIValidation,
			Recover:             request.Recover,
			PlanOnly:            request.PlanOnly,
		},
	}}
}

// gather waits for discovered only once it has read the history, which needs no
// discovery.
func (p *planner) gather(ctx context.Context, discovered func() error) (err error) {
	if p.Engine, err = p.as(p.goal.ImpersonateServiceAccount, p.facts.Namespace); err != nil {
		return err
	}
	if err := errors.Join(p.readHistory(ctx), discovered()); err != nil {
		return err
	}
	if p.goal.orphan && !p.request.Ownership.Prune {
		return nil
	}
	if err := p.inheritSettings(); err != nil {
		return err
	}
	if err := p.observeHolder(ctx); err != nil {
		return err
	}
	if undone := p.goal.undoes; undone != nil {
		p.facts.Policy.Spare = undone.Undo.Spare
		if head := p.history.Head().Revision; head != undone.lastRevision() {
			p.facts.Overtaken = head != undone.Head.Revision
			return nil
		}
	}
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
	if err := p.forgiveRival(ctx); err != nil {
		return err
	}
	if err := p.observeHooks(ctx); err != nil {
		return err
	}
	if err := p.observeDoomedPods(ctx); err != nil {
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
		stored, err := p.learnFrom(r)
		if err != nil {
			return err
		}
		p.stored = append(p.stored, stored)
	}
	if base := p.history.Base(); base != nil {
		p.facts.Head.Age = time.Since(p.history.Recent[0].Info.LastDeployed.Time)
		p.startFrom(base)
		p.checkOwner()
	}
	return nil
}

// startFrom makes r the revision that the plan shows changes from.
func (p *planner) startFrom(r *release.Release) {
	p.facts.OldValues = r.Config
	p.facts.Chart = plan.Chart{Name: r.Chart.Name(), From: r.Chart.Metadata.Version}
}

// learnFrom parses a stored revision, and keeps secret what was declared so when
// it was written.
func (p *planner) learnFrom(r *release.Release) (*contents, error) {
	declared, err := learnDeclared(p.config.Secrets, p.history, r)
	if err != nil {
		return nil, err
	}
	if r == p.history.Base() {
		p.declaredInBase = declared
	}
	stamp, _ := helm.StampOf(r)
	p.facts.Sensitive = append(p.facts.Sensitive, declared...)
	p.sensitiveFields = append(p.sensitiveFields, stamp.SensitiveFields...)
	p.config.Secrets.AddValues(r.Config, p.facts.Sensitive)
	p.config.Secrets.AddDefaults(r.Chart.Values, p.facts.Sensitive)
	parsed, err := parseContents(p.parser, r)
	if err == nil {
		parsed.teach(p.config.Secrets)
	}
	return parsed, err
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

func (p *planner) objects() []*object { return slices.Concat(p.prerequisites, p.members) }

// finish returns the facts, once gathering has ended.
func (p *planner) finish() *plan.Facts {
	p.provide()
	for _, o := range p.objects() {
		o.Next = o.future()
	}
	p.facts.Objects = factsOf(p.objects())
	for _, o := range slices.Concat(p.facts.Objects, p.facts.Hooks) {
		o.Sensitive = sensitiveIn(p.sensitiveFields, o.Kind, o.Name)
	}
	return p.facts
}

// outlook returns the action as far as the release's own facts tell.
func (p *planner) outlook() plan.Action {
	if !p.changing() {
		return plan.None
	}
	return p.facts.Action
}

// changing reports whether applying will, or may, write anything.
func (p *planner) changing() bool {
	if p.facts.Action == plan.Repair {
		return slices.ContainsFunc(p.objects(), p.touches)
	}
	return p.facts.Action != plan.None
}

// touches reports whether applying will write or drop the object.
func (p *planner) touches(o *object) bool {
	return (o.Writes() || o.Dropped()) && !p.facts.LeavesAlone(&o.ObjectFacts)
}
