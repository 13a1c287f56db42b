package render

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/unused"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Unused returns the values of a release that have no effect on its chart.
// connect is called only if they need the cluster.
func (o Offline) Unused(
	ctx context.Context, spec release.Spec, connect func() (*target.Cluster, error),
) (*plan.UnusedValues, error) {
	_, source, err := o.values(ctx, spec, connect) // This learns what is secret.
	if err != nil {
		return nil, err
	}
	found, err := o.unused(source)
	if err != nil {
		return nil, o.Secrets.Error(fmt.Errorf("%s: %w", spec.ID, err))
	}
	return found, nil
}

func (o Offline) unused(source Source) (*plan.UnusedValues, error) {
	a, err := o.assemble(source, func(string) {})
	if err != nil {
		return nil, err
	}
	in := a.Input
	var looksUp atomic.Bool
	in.Lookup = func(release.Ref) (map[string]any, error) {
		looksUp.Store(true)
		return nil, nil
	}
	if _, err := o.execute(in, a.Values.Sensitive); err != nil {
		return nil, err
	}
	c, err := source.probed(in)
	if err != nil {
		return nil, err
	}
	keys, err := unused.All(c, in.Values)
	if err != nil {
		return nil, err
	}
	found := plan.NewUnusedValues(keys, a.Values, o.Secrets)
	found.LooksUp = looksUp.Load()
	return found, nil
}

// probed loads the chart of an input anew, with the subcharts that are switched off.
func (s Source) probed(in helm.Input) (unused.Chart, error) {
	a := &Assembly{Values: &release.Values{}, Input: in}
	a.Input.Chart, a.Input.Values = helm.EmptyChart(s.Spec.Name), diff.Clone(in.Values)
	if err := s.addChart(a); err != nil {
		return unused.Chart{}, err
	}
	if err := s.addReused(a); err != nil {
		return unused.Chart{}, err
	}
	in.Chart = a.Input.Chart
	return in.Probed()
}

// The bounds on the renders that one release's dead values may take. docs/unused-values.md states them.
const (
	maxRenders, minRenders = 150, 30
	// maxRendered is in bytes of templates.
	maxRendered = 50 << 20
)

// DeadValues returns the values that had an effect with the deployed chart and have none with that of an input,
// whose Lookup must not reach a cluster. It leaves out those that are reported already. What fails shows nothing.
func (s Source) DeadValues(in helm.Input, reported func() []plan.UnknownKey) (dead plan.DeadValues) {
	if len(in.Values) == 0 || s.Deployed.IsOf(in.Chart) {
		return dead
	}
	text := sync.OnceValue(func() unused.Text { return helm.TextOf(in.Chart) })
	suspects := unused.Suspects(s.Deployed.Values, in.Values, text)
	if len(suspects) == 0 {
		return dead
	}
	for _, known := range reported() {
		suspects = slices.DeleteFunc(suspects, known.Path.Contains)
	}
	if len(suspects) == 0 {
		return dead
	}
	wanted, err := s.probed(in)
	if err != nil {
		return dead
	}
	old := in
	old.Chart, old.Values, old.Helm = s.Deployed.RestoredChart(in.Chart), s.Deployed.Values, s.Deployed.Helm
	// As an install, since an upgrade may insist on objects that only the old chart looks up.
	old.Install, old.Lookup = true, helm.EmptyCluster
	deployed, err := old.Probed()
	if err != nil {
		return dead
	}
	dead.Keys, dead.Unchecked = unused.Upgrade{
		Old: deployed, OldValues: old.Values,
		New: wanted, NewValues: in.Values,
		MaxRenders: min(max(maxRendered/(helm.RenderSize(in.Chart)+1), minRenders), maxRenders),
	}.Stopped(suspects)
	return dead
}
