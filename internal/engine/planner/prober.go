package planner

import (
	"context"
	"maps"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// CheckDeployedChart returns a *render.NeedChartError if a release cannot be upgraded without being given its chart.
func CheckDeployedChart(ctx context.Context, c *target.Cluster, spec release.Spec, loader *charts.Loader) error {
	request := &Request{Charts: loader, PlanOnly: true, noWait: true}
	discovered := func() error { return c.Contact(ctx) }
	s, err := load(ctx, subject{goal: Goal{Spec: spec}, request: request, cluster: c}, discovered)
	if err != nil {
		return c.Secrets.Error(err)
	}
	k := kindsFor(s)
	return c.Secrets.Error(newRendering(s, k, newLookups(ctx, s, k)).source().CheckDeployedChart())
}

// probing returns a rendering of another input, which records no lookups.
func (r *rendering) probing(in helm.Input) *rendering {
	other := newRendering(r.subject, r.kinds, r.lookups)
	in.ID, in.KubeVersion, in.APIVersions = r.goal.ID, r.cluster.APIs().Version, r.kinds.futureAPIs()
	other.input = in
	other.input.Parser = r.history.Parser
	return other
}

// Reproduces implements render.Prober. A record says neither how numbers were given, nor
// whether the post-renderer, the patches and the common labels are new.
func (r *rendering) Reproduces(in helm.Input, deployed *helm.Revision) bool {
	in.Helm = deployed.Helm
	for _, in.Values = range []map[string]any{deployed.Values, deployed.ValuesAsSet()} {
		if r.probing(in).reproduces(deployed) {
			return true
		}
	}
	if in.Rewrite == nil && len(in.Labels)+len(in.Annotations) == 0 {
		return false
	}
	in.Rewrite, in.Labels, in.Annotations = nil, nil, nil
	return r.Reproduces(in, deployed)
}

// IneffectiveChange implements render.Prober. It tries each change last, and then first.
func (r *rendering) IneffectiveChange(in helm.Input, before, after map[string]any) diff.Path {
	bare := *in.Chart
	bare.Values, in.Chart = nil, &bare // The values have the defaults in them.
	in = r.probing(in).again().Pinned()
	texts := func(values map[string]any) map[string]string {
		in.Values = values
		if out, err := helm.Execute(in); err == nil {
			return out.Texts()
		}
		return nil
	}
	now := texts(after)
	if now == nil { // The render reports why.
		return nil
	}
	// swapped returns one set of values with a key as it is in another.
	swapped := func(values, other map[string]any, at diff.Path) map[string]any {
		value, set := at.In(other)
		return withValue(values, nil, at, value, set).(map[string]any)
	}
	var last diff.Path
	for _, change := range plan.Leaves(diff.Trees(before, after)) {
		at := change.Path
		if i := slices.IndexFunc(at, func(step diff.Step) bool { return step.IsItem }); i >= 0 {
			at = at[:i] // A list is one value to Helm.
		}
		if !at.Is(last) && maps.Equal(now, texts(swapped(after, before, at))) &&
			maps.Equal(texts(before), texts(swapped(before, after, at))) {
			return at
		}
		last = at
	}
	return nil
}
