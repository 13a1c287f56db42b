package engine

import (
	"context"
	"slices"

	"helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/values"
)

// A rendering is a chart rendered for the next revision.
type rendering struct {
	input    helm.Input
	lookups  *lookups
	revision *release.Release
	*contents
	stamp helm.Stamp
}

func (p *planner) draftFromChart(ctx context.Context) error {
	r, err := p.prepare(ctx)
	if err != nil {
		return err
	}
	for _, need := range p.needs {
		if need.facts.Action == plan.Deferred {
			p.postpone("It needs " + need.facts.ID.String() + ", which is deferred")
			return nil
		}
	}

	renderErr := p.render(r)
	if doubt := r.lookups.doubt(p.ownKeys(r), renderErr != nil); doubt != "" {
		p.postpone(doubt)
		return nil
	}
	if renderErr != nil {
		return renderErr
	}
	p.inputs = r.lookups.inputs(p.ownKeys(r))
	r.stamp.Inputs, r.stamp.Cluster = r.input.Fingerprint(), clusterFingerprint(r.input, p.inputs)

	if p.isSettled(r) {
		if repairable, err := p.draftRepair(ctx, r); repairable || err != nil {
			return err
		}
	}
	return p.draftRevision(ctx, r)
}

// prepare loads what a render takes.
func (p *planner) prepare(ctx context.Context) (*rendering, error) {
	merged, err := values.Merge(&p.goal.Release)
	if err != nil {
		return nil, err
	}
	p.facts.ValueSources, p.facts.Sensitive = merged.Sources, append(p.facts.Sensitive, merged.Sensitive...)
	p.config.Secrets.AddValues(merged.Tree, p.facts.Sensitive)

	request := charts.Request{ChartSource: p.goal.Source}
	if base := p.history.Base(); base != nil && !p.request.Latest {
		request.Deployed = base.Chart.Metadata
	}
	loaded, err := p.charts.Load(request)
	if err != nil {
		return nil, err
	}
	p.facts.NewerVersion = loaded.Newer
	p.aimAt(&release.Release{Chart: loaded.Chart, Config: merged.Tree})
	if err := helm.Prepare(loaded.Chart, merged.Tree); err != nil {
		return nil, err
	}
	if err := p.observeCRDs(ctx, loaded.Chart); err != nil {
		return nil, err
	}

	r := &rendering{lookups: p.newLookups(ctx), contents: &contents{}}
	r.input = helm.Input{
		ID: p.facts.ID, Chart: loaded.Chart, Values: merged.Tree,
		Revision: p.history.Head().Revision + 1, Install: p.history.NeedsInstall(),
		KubeVersion: p.cluster.APIs().Version, APIVersions: p.futureAPIs(), Lookup: r.lookups.record,
	}
	r.stamp = helm.Stamp{Revision: r.input.Revision, Install: r.input.Install, Sensitive: merged.Sensitive}
	return r, nil
}

func (p *planner) render(r *rendering) (err error) {
	if r.revision, err = helm.Render(r.input); err != nil {
		return err
	}
	if len(p.stored) > 0 && helm.SameText(p.history.Recent[0], r.revision) {
		r.contents = p.stored[0]
		return nil
	}
	parsed, err := parseContents(r.revision)
	if err == nil {
		r.contents = parsed
	}
	return err
}

func (p *planner) postpone(reason string) {
	p.facts.Action, p.facts.DeferredBy, p.prerequisites = plan.Deferred, reason, nil
}

// ownKeys returns the objects and hooks that the release has, or will have.
func (p *planner) ownKeys(r *rendering) map[plan.Key]bool {
	keys := map[plan.Key]bool{}
	for _, c := range append(slices.Clone(p.stored), r.contents) {
		for _, document := range c.all() {
			keys[p.locate(document.Ref).Key()] = true
		}
	}
	return keys
}

// draftRepair aims at the deployed revision. It gives up if the chart has taken
// over a drifted value through lookup, as it does a rotated password: that one
// must be recorded, not set back.
func (p *planner) draftRepair(ctx context.Context, r *rendering) (repairable bool, err error) {
	p.facts.Action, p.draft = plan.Repair, p.history.Base()
	if p.goal.Drift == manifest.DriftIgnore {
		return true, nil
	}
	if err := p.observeMembers(ctx, p.stored[0].members); err != nil {
		return false, err
	}
	rendered := counterparts(p.stored[0].members, r.members)
	for i, stored := range p.stored[0].members {
		key := p.locate(stored.Ref).Key()
		n := slices.IndexFunc(p.members, func(o *object) bool { return o.Key() == key })
		if n >= 0 && len(r.lookups.seen) > 0 && slices.ContainsFunc(p.members[n].Changes, func(c diff.Change) bool {
			value, _ := c.Path.In(rendered[i])
			return c.Op == diff.OpChange && diff.Equal(value, c.From)
		}) {
			return false, nil
		}
	}
	return true, nil
}

func (p *planner) draftRevision(ctx context.Context, r *rendering) error {
	p.facts.Action = plan.Upgrade
	if r.input.Install {
		p.facts.Action = plan.Install
	}
	p.generated = r.generated()
	p.draft = r.revision
	if err := r.stamp.Attach(p.draft); err != nil {
		return err
	}
	if err := p.observeMembers(ctx, r.members); err != nil {
		return err
	}
	return p.observeNamespace(ctx)
}
