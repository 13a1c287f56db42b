package engine

import (
	"cmp"
	"context"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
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
	for _, need := range p.needs {
		if need.facts.Action == plan.Deferred {
			p.postpone("It needs " + need.facts.ID.String() + ", which is deferred")
			return nil
		}
	}
	r := &rendering{lookups: p.newLookups(ctx), contents: &contents{}}
	err := p.prepare(ctx, r)
	if err == nil {
		err = p.render(r)
	}
	if doubt := cmp.Or(r.lookups.doubt(p.ownKeys(r), err != nil), r.lookups.doubtOver(r.revision)); doubt != "" {
		p.postpone(doubt)
		return nil
	}
	if err != nil {
		return err
	}
	r.stamp.Kept = r.lookups.ownSecrets(p.ownKeys(r))
	p.inputs = r.lookups.inputs(p.keysOf(r, func(c *contents) []helm.Document { return c.members }))
	r.stamp.Inputs, r.stamp.Cluster = r.input.Fingerprint(), clusterFingerprint(r.input, r.lookups.inputs(p.ownKeys(r)))

	if p.isSettled(r) {
		repairable, err := p.draftRepair(ctx, r)
		if err != nil {
			return err
		}
		if repairable {
			return p.finishRepair(ctx, r)
		}
	}
	return p.draftRevision(ctx, r)
}

// prepare loads what a render takes.
func (p *planner) prepare(ctx context.Context, r *rendering) error {
	a, err := assembler{
		release: &p.goal.Release, charts: p.request.Charts, secrets: p.config.Secrets, deployed: p.history.Base(),
		resolver: manifest.Resolver{ReadKey: keyReader(p.facts.Namespace, r.lookups.recordData)},
	}.assemble()
	if err != nil {
		return err
	}
	sensitive := p.stillSensitive(a.merged)
	p.facts.ValueSources, p.facts.NewerVersion = a.merged.Sources, a.newer
	p.facts.Sensitive, p.sensitiveFields = append(p.facts.Sensitive, sensitive...), append(p.sensitiveFields, a.sensitiveFields...)
	p.config.Secrets.AddValues(a.merged.Tree, p.facts.Sensitive)
	p.aimAt(&release.Release{Chart: a.input.Chart, Config: a.merged.Tree})
	if err := p.observeCRDs(ctx, a.input.Chart); err != nil {
		return err
	}

	r.input = a.input
	r.input.Revision, r.input.Install = p.history.Head().Revision+1, p.history.NeedsInstall()
	r.input.KubeVersion, r.input.APIVersions, r.input.Lookup = p.cluster.APIs().Version, p.futureAPIs(), r.lookups.record
	r.stamp = helm.Stamp{
		Revision: r.input.Revision, Install: r.input.Install, Sensitive: sensitive, SensitiveFields: a.sensitiveFields,
		Commit: p.request.Commit, Settings: p.settings(),
	}
	return nil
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
func (p *planner) ownKeys(r *rendering) map[plan.Key]bool { return p.keysOf(r, (*contents).all) }

func (p *planner) keysOf(r *rendering, documents func(*contents) []helm.Document) map[plan.Key]bool {
	keys := map[plan.Key]bool{}
	for _, c := range append(slices.Clone(p.stored), r.contents) {
		for _, document := range documents(c) {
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

func (p *planner) finishRepair(ctx context.Context, r *rendering) error {
	p.facts.NewSettings = p.outdatedSettings(r.stamp)
	if len(p.facts.NewSettings) > 0 {
		if p.goal.Drift != manifest.DriftRepair {
			p.members = nil
		}
		if err := p.restamp(r.stamp); err != nil {
			return err
		}
	}
	return p.observeNamespaces(ctx)
}

func (p *planner) draftRevision(ctx context.Context, r *rendering) error {
	p.facts.Action = plan.Upgrade
	if r.input.Install {
		p.facts.Action = plan.Install
	}
	p.rendering, p.generated = r, r.generated()
	var stored *chart.Chart
	if base := p.history.Base(); base != nil && !r.input.Install {
		stored = base.Chart
	}
	p.facts.Defaults = helm.DefaultsOf(stored, r.input.Chart)
	if len(r.input.Values) > 0 {
		p.facts.Vocabulary = helm.Vocabulary(r.input.Chart)
	}
	p.draft = r.revision
	if err := r.stamp.Attach(p.draft); err != nil {
		return err
	}
	if err := p.observeMembers(ctx, r.members); err != nil {
		return err
	}
	return p.observeNamespaces(ctx)
}
