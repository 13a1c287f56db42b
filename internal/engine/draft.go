package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A rendering is a chart rendered for the next revision.
type rendering struct {
	input    helm.Input
	lookups  *lookups
	revision *helm.Output
	*contents
	tracer *tracer
	stamp  helm.Stamp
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
		if proven, err := p.draftProven(ctx, r); proven || err != nil {
			return err
		}
		err = p.render(r)
	}
	own := p.ownKeys(r)
	if doubt := cmp.Or(r.lookups.doubt(own, err != nil), r.lookups.doubtOver(r.revision)); doubt != "" {
		p.postpone(doubt)
		return nil
	}
	if err != nil {
		return err
	}
	p.inputs = r.lookups.inputs(p.keysOf(r, func(c *contents) []helm.Document { return c.members }))
	r.stamp.Kept, r.stamp.Lookups, r.stamp.APIs = r.lookups.ownSecrets(own), r.lookups.ofTemplates(), r.revision.APIs
	r.stamp.Cluster = clusterFingerprint(r.input, r.stamp.APIs, r.lookups.inputs(own))

	if p.isSettled(r) {
		if err := p.draftRepair(ctx); err != nil {
			return err
		}
		if !p.takesOverDrift(r) {
			return p.finishRepair(ctx, r)
		}
	}
	return p.draftRevision(ctx, r)
}

// prepare loads what a render takes.
func (p *planner) prepare(ctx context.Context, r *rendering) error {
	a, err := assembler{
		release: &p.goal.Release, charts: p.request.Charts, secrets: p.config.Secrets, deployed: p.history.Base(),
		resolver: resolverOf(&p.goal.Release, p.config.Secrets, r.lookups.recordData),
	}.assemble()
	if err != nil {
		return err
	}
	sensitive := p.stillSensitive(a.merged)
	p.facts.ValueSources, p.facts.NewerVersion = a.merged.Sources, a.newer
	p.facts.Sensitive, p.sensitiveFields = append(p.facts.Sensitive, sensitive...), append(p.sensitiveFields, a.sensitiveFields...)
	p.config.Secrets.AddValues(a.merged.Tree, p.facts.Sensitive)
	p.aimAt(&helmrelease.Release{Chart: a.input.Chart, Config: a.merged.Tree})
	if err := p.observeCRDs(ctx, a.input.Chart); err != nil {
		return err
	}

	r.input = a.input
	r.input.Parser = p.parser
	r.input.Revision, r.input.Install = p.history.Head().Revision+1, p.history.NeedsInstall()
	r.input.KubeVersion, r.input.APIVersions, r.input.Lookup = p.cluster.APIs().Version, p.futureAPIs(), r.lookups.record
	r.stamp = helm.Stamp{
		Inputs: r.input.Fingerprint(), Checks: r.input.Checks(), Revision: r.input.Revision, Install: r.input.Install,
		Sensitive: sensitive, SensitiveFields: a.sensitiveFields, Settings: p.settings(),
	}
	return nil
}

func (p *planner) render(r *rendering) error {
	out, err := helm.Render(r.input)
	again := r.input
	again.Lookup = r.lookups.answer
	r.tracer = newTracer(p.config.Secrets, p.facts.Sensitive, again, r.lookups.ofTemplates())
	var parsed *contents
	if err == nil {
		parsed, err = parseContents(p.parser, out.Release)
	}
	if err != nil {
		r.tracer.learnFailure(out, err)
		return err
	}
	r.revision, r.contents = out, parsed
	return nil
}

func (p *planner) postpone(reason string) {
	p.facts.Action, p.facts.DeferredBy, p.prerequisites, p.members = plan.Deferred, reason, nil, nil
}

// ownKeys returns the objects and hooks that the release has, or will have.
func (p *planner) ownKeys(r *rendering) map[release.Key]bool { return p.keysOf(r, (*contents).all) }

func (p *planner) keysOf(r *rendering, documents func(*contents) []helm.Document) map[release.Key]bool {
	keys := map[release.Key]bool{}
	for _, c := range append(slices.Clone(p.stored), r.contents) {
		for _, document := range documents(c) {
			keys[p.locate(document.Ref).Key()] = true
		}
	}
	return keys
}

// draftRepair aims at the deployed revision, unless it already does.
func (p *planner) draftRepair(ctx context.Context) error {
	if p.facts.Action == plan.Repair {
		return nil
	}
	p.facts.Action, p.draft = plan.Repair, p.history.Base()
	if p.goal.Drift == manifest.DriftIgnore {
		return nil
	}
	return p.observeMembers(ctx, p.stored[0].members)
}

// takesOverDrift reports whether the chart has taken over a drifted value through
// lookup, as it does a rotated password. That one must be recorded, not set back.
func (p *planner) takesOverDrift(r *rendering) bool {
	rendered := counterparts(p.stored[0].members, r.members)
	for i, stored := range p.stored[0].members {
		key := p.locate(stored.Ref).Key()
		n := slices.IndexFunc(p.members, func(o *object) bool { return o.Key() == key })
		if n >= 0 && len(r.lookups.seen) > 0 && slices.ContainsFunc(p.members[n].Changes, func(c diff.Change) bool {
			value, _ := c.Path.In(rendered[i])
			return isEdit(c) && diff.Equal(value, c.From)
		}) {
			return true
		}
	}
	return false
}

func (p *planner) finishRepair(ctx context.Context, r *rendering) error {
	p.facts.NewSettings = p.outdatedSettings(r.stamp)
	// The deployed revision's stamp may not say what its chart made of the secrets.
	if len(p.facts.NewSettings) > 0 || p.showsFields() {
		r.stamp.Derived = helm.ExcerptsOf(p.draft, p.traceDeployed(r))
	}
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

func (p *planner) showsFields() bool {
	return slices.ContainsFunc(p.members, func(o *object) bool { return len(o.Changes) > 0 })
}

// traceDeployed returns the parts of the deployed revision that derive from secrets.
// It renders only if that has not been done, and if there are any.
func (p *planner) traceDeployed(r *rendering) []string {
	stamp, _ := helm.StampOf(p.draft)
	derived := stamp.Derived.In(p.draft)
	if r.revision == nil {
		in := r.input
		in.Lookup = r.lookups.answer
		r.tracer = newTracer(p.config.Secrets, p.facts.Sensitive, in, stamp.Lookups)
		if !r.tracer.hasSecrets() {
			return derived
		}
		if r.revision, _ = helm.Execute(in); r.revision == nil { // The stamp has proven the render needless.
			return derived
		}
	}
	return append(derived, r.tracer.learnOutput(r.revision)...)
}

func (p *planner) draftRevision(ctx context.Context, r *rendering) error {
	p.facts.Action = plan.Upgrade
	if r.input.Install {
		p.facts.Action = plan.Install
	}
	p.rendering, p.generated = r, p.findGenerated(r)
	var stored *chart.Chart
	if base := p.history.Base(); base != nil && !r.input.Install {
		stored = base.Chart
	}
	p.facts.Defaults = helm.DefaultsOf(stored, r.input.Chart)
	p.facts.Vocabulary = sync.OnceValue(func() *plan.Vocabulary { return helm.Vocabulary(r.input.Chart) })
	p.draft, r.stamp.Commit = r.revision.Release, p.request.Commit()
	r.stamp.Derived = helm.ExcerptsOf(p.draft, r.tracer.learnOutput(r.revision))
	if err := r.stamp.Attach(p.draft); err != nil {
		return err
	}
	if err := p.observeMembers(ctx, r.members); err != nil {
		return err
	}
	return p.observeNamespaces(ctx)
}
