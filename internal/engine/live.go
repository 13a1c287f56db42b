package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A LiveRelease is what export needs of a deployed release.
type LiveRelease struct {
	release.ID
	Chart, Version string
	Helm           release.HelmVersion
	// HasChart is false for a release of plain objects.
	HasChart bool
	// Values hold secrets, at the paths of Secret.
	Values map[string]any
	Secret []diff.Path
	// Manifest, with the hooks, tells how the values were printed.
	Manifest string
	helm.Settings
}

// Live reads a deployed release. It returns nil for one that is uninstalled.
func (e *Engine) Live(ctx context.Context, id release.ID) (*LiveRelease, error) {
	if err := e.cluster.Contact(ctx); err != nil {
		return nil, err
	}
	r, declared, err := e.cluster.Deployed(ctx, id)
	if err != nil || r == nil {
		return nil, err
	}
	live := &LiveRelease{
		ID:       id,
		Chart:    r.Chart.Name,
		Version:  r.Chart.Version,
		Helm:     r.Helm,
		HasChart: !helm.IsEmpty(r.Record.Chart),
		Values:   r.Values,
		Manifest: helm.Manifests(r.Record),
		Settings: r.Stamp.Settings,
	}
	rules := mask.Rules{Declared: diff.SetOf(declared)}
	diff.Walk(nil, r.Values, func(path diff.Path, scalar any) {
		added := diff.Change{Path: path, Op: diff.OpAdd, To: scalar}
		if _, sensitive := e.cluster.Secrets.Change(added, rules); sensitive {
			live.Secret = append(live.Secret, path)
		}
	})
	slices.SortFunc(live.Secret, func(a, b diff.Path) int { return strings.Compare(a.String(), b.String()) })
	return live, nil
}

// CheckDeployedChart returns a *render.NeedChartError if a release cannot
// be upgraded without being given its chart.
func (e *Engine) CheckDeployedChart(ctx context.Context, spec release.Spec, loader *charts.Loader) error {
	return planner.CheckDeployedChart(ctx, e.cluster, spec, loader)
}
