package planner

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A rendering is a chart on its way to the next revision. It renders once, and only when asked.
type rendering struct {
	*subject
	kinds   kinds
	lookups *lookups
	input   helm.Input
	// found is where the deployed chart is from, if not from its record.
	found *charts.Request
	// sensitive are the values that are or were declared secret.
	sensitive []diff.Path
	stamp     helm.Stamp
	// replay asks the cluster what the deployed revision's render asked, once.
	replay func() (*lookups, error)

	// volatile says that two renders may differ.
	volatile func() bool
	// render sets the fields below.
	render   func() error
	output   *helm.Output
	revision *helm.Revision
	tracer   *render.Tracer

	// tracing is held by Trace, whose renders share the answers of lookups.
	tracing sync.Mutex
}

func newRendering(s *subject, k kinds, l *lookups) *rendering {
	r := &rendering{subject: s, kinds: k, lookups: l}
	r.replay = sync.OnceValues(r.replayOnce)
	r.volatile = sync.OnceValue(func() bool { return r.input.Volatile() })
	r.render = sync.OnceValue(r.renderOnce)
	return r
}

// with returns a prepared rendering anew, of another input.
func (r *rendering) with(in helm.Input) *rendering {
	other := newRendering(r.subject, r.kinds, r.lookups)
	other.input, other.sensitive, other.stamp = in, r.sensitive, r.stamp
	return other
}

// as is with for templates that are told what those of an earlier revision were.
func (r *rendering) as(origin helm.Origin) *rendering {
	in := r.input
	in.Revision, in.Install = origin.Revision, origin.Install
	return r.with(in)
}

func (r *rendering) reader(lookup helm.Lookup) release.Reader {
	return render.NewReader(r.goal.Namespace, r.cluster.Secrets, lookup)
}

func (r *rendering) source() render.Source {
	return render.Source{
		Spec:     r.goal.Spec,
		Reader:   r.reader(r.lookups.recordData),
		Charts:   r.request.Charts,
		Secrets:  r.cluster.Secrets,
		Deployed: r.history.Base(),
		History:  r.history,
		Prober:   r,
	}
}

// prepare loads what a render takes, and returns the draft with what that tells.
func (r *rendering) prepare(ctx context.Context, d draft) (draft, error) {
	base := r.history.Base()
	a, err := r.source().Assemble()
	if err != nil {
		return d, err
	}
	sensitive := stillSensitive(r.declaredInBase, d.OldValues, a.Values)
	r.sensitive = slices.Concat(d.Sensitive, sensitive)
	r.cluster.Secrets.AddValues(a.Values.Tree, r.sensitive)

	d = d.aimedAt(base, &release.Revision{Chart: helm.VersionOf(a.Input.Chart), Helm: a.Input.Helm, Values: a.Values.Tree})
	d.Policy.Helm = a.Input.Helm
	d.UnreadValues = a.Values.Unread
	d.ValueSources, d.NewerVersion = a.Values.Sources, a.NewerVersion
	if r.found, d.Switches = a.Found, a.Switches; a.Found != nil {
		d.ChartFoundAt = a.Found.Place()
	}
	d.Sensitive, d.sensitiveFields = r.sensitive, slices.Concat(d.sensitiveFields, a.SensitiveFields)
	if d.crds, err = newObserver(r.subject, d, plan.None).crds(ctx, a.Input.Chart); err != nil {
		return d, err
	}
	d.kinds = d.kinds.with(d.crds)
	r.kinds, r.lookups.kinds = d.kinds, d.kinds

	r.input = a.Input
	r.input.Parser, r.input.Lookup = r.history.Parser, r.lookups.record
	r.input.Revision, r.input.Install = r.head.Revision+1, !d.situation.Succeeded
	r.input.KubeVersion, r.input.APIVersions = r.cluster.APIs().Version, r.kinds.futureAPIs()
	r.stamp = helm.Stamp{
		Inputs:          r.input.Fingerprint(),
		Checks:          r.input.Checks(),
		Extras:          r.input.Extras(),
		Helm:            r.input.Helm,
		Revision:        r.input.Revision,
		Install:         r.input.Install,
		Sensitive:       sensitive,
		SensitiveFields: a.SensitiveFields,
		Needs:           r.goal.Needs,
		Settings:        settingsOf(r.goal.Spec, r.request.Ownership),
		Subcharts:       a.Subcharts,
	}
	if r.goal.OneOff != nil {
		r.stamp = r.keepingOwner(r.stamp)
	}
	return d, nil
}

// again returns the input for a further render, whose lookups are not recorded and whose
// values are not checked.
func (r *rendering) again() helm.Input {
	in := r.input
	in.Lookup, in.SkipSchema = r.lookups.answer, true
	return in
}

func (r *rendering) renderOnce() error {
	output, err := helm.Render(r.input)
	r.tracer = render.NewTracer(r.cluster.Secrets, r.sensitive, r.again(), r.lookups.ofTemplates())
	if r.revision, err = r.tracer.Open(output, err); err != nil {
		return err
	}
	r.output = output
	for _, document := range r.revision.Documents() {
		if document.Is("", "Secret") { // The errors of observing may quote it.
			r.cluster.Secrets.AddObject(document.Object)
		}
	}
	own := r.ownKeys()
	r.stamp.Kept, r.stamp.Lookups = r.lookups.ownSecrets(own), r.lookups.ofTemplates()
	r.stamp.APIs = output.APIs
	inputs := r.lookups.inputs(own)
	r.stamp.Cluster, r.stamp.Versions = clusterFingerprint(r.input, output.APIs, inputs), versionsOf(inputs)
	return nil
}

func (r *rendering) replayOnce() (*lookups, error) {
	replayed, own := r.lookups.fork(), r.ownKeys()
	for _, query := range r.history.Base().Stamp.Lookups {
		if own.Has(query.Key()) { // What a chart makes of its own objects is no change.
			continue
		}
		if _, err := replayed.record(query); err != nil {
			return nil, err
		}
	}
	return replayed, nil
}

// inputs returns what the render read of the cluster, or else the replay that made it needless.
func (r *rendering) inputs() []target.Input {
	if r.output == nil {
		replayed, _ := r.replay()
		return replayed.inputs(r.ownKeys())
	}
	return r.lookups.inputs(r.keysOf(func(r *release.Revision) []release.Document { return r.Members }))
}

// whyDeferred says why the render cannot be trusted until the release's needs are applied.
func (r *rendering) whyDeferred(failed bool) string {
	return cmp.Or(r.lookups.whyDeferred(r.ownKeys(), failed), r.lookups.whyIncomplete(r.output))
}

// ownKeys returns the objects and hooks that the release has, or will have.
func (r *rendering) ownKeys() sets.Set[release.Key] { return r.keysOf((*release.Revision).Documents) }

func (r *rendering) keysOf(documents func(*release.Revision) []release.Document) sets.Set[release.Key] {
	keys := sets.New[release.Key]()
	for _, revision := range append(slices.Clip(r.history.Recent), r.revision) {
		if revision == nil {
			continue
		}
		for _, document := range documents(&revision.Revision) {
			keys.Insert(r.kinds.locate(document.Ref).Key())
		}
	}
	return keys
}

// traceDeployed returns the parts of the deployed revision that derive from secrets.
// It renders only if that has not been done, and if there are any.
func (r *rendering) traceDeployed() []string {
	deployed := r.history.Base()
	derived := deployed.Stamp.Derived.In(deployed.Record)
	if r.output != nil {
		return append(derived, r.tracer.LearnOutput(r.output)...)
	}
	tracer := render.NewTracer(r.cluster.Secrets, r.sensitive, r.again(), deployed.Stamp.Lookups)
	if !tracer.HasSecrets() {
		return derived
	}
	output, _ := helm.Execute(r.again())
	if output == nil { // The stamp has proven the render needless.
		return derived
	}
	return append(derived, tracer.LearnOutput(output)...)
}

// generated returns what a second render makes differently.
func (r *rendering) generated() plan.Differences {
	if !r.volatile() {
		return nil
	}
	repeated, err := r.tracer.Repeat()
	if err != nil {
		return nil
	}
	varied, err := r.output.Vary(r.input, repeated)
	if err != nil {
		return nil
	}
	second := r.documentsOf(varied)
	first := slices.DeleteFunc(r.revision.Documents(), func(d release.Document) bool {
		sameTemplate := func(other release.Document) bool { return other.Template == d.Template }
		return r.input.Rewrite == nil && !slices.ContainsFunc(second, sameTemplate)
	})
	return plan.Differ(first, first, second)
}

func (r *rendering) documentsOf(probed *helm.Record) []release.Document {
	revision, err := r.history.Parser.Open(probed)
	if err != nil {
		return nil
	}
	return revision.Documents()
}
