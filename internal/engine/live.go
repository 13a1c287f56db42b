package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A LiveRelease is what export needs of a deployed release.
type LiveRelease struct {
	release.ID
	Chart, Version string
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
	if err := e.contact(ctx); err != nil {
		return nil, err
	}
	history, err := e.store.History(ctx, id)
	if err != nil {
		return nil, err
	}
	r := history.Base()
	if r == nil {
		return nil, nil
	}
	declared, err := e.learnRevision(history, r)
	if err != nil {
		return nil, err
	}
	stamp, _ := helm.StampOf(r)
	live := &LiveRelease{
		ID: id, Chart: r.Chart.Name(), Version: r.Chart.Metadata.Version, HasChart: r.Chart.Metadata.Version != plainVersion || len(r.Chart.Templates) > 0,
		Values: r.Config, Manifest: r.Manifest, Settings: stamp.Settings,
	}
	for _, hook := range r.Hooks {
		live.Manifest += hook.Manifest
	}
	rules := mask.Rules{Declared: declared}
	diff.Walk(nil, r.Config, func(path diff.Path, scalar any) {
		if _, sensitive := e.config.Secrets.Change(diff.Change{Path: path, Op: diff.OpAdd, To: scalar}, rules); sensitive {
			live.Secret = append(live.Secret, path)
		}
	})
	slices.SortFunc(live.Secret, func(a, b diff.Path) int { return strings.Compare(a.String(), b.String()) })
	return live, nil
}
