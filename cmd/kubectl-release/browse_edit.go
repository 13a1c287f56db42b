package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/kubectlrelease/kubectl-release/internal/edits"
	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/tui"
	"github.com/kubectlrelease/kubectl-release/internal/values"
)

// A draft is the tui.Draft of one revision.
type draft struct {
	*edits.Draft
	cluster *browsedCluster
	target  tui.Target
	// listed has the release's options, and version is that of its deployed chart.
	listed  release.Spec
	version string
}

func (c *browsedCluster) Edit(ctx context.Context, t tui.Target, chart string) (_ tui.Draft, lack string, _ error) {
	listed, err := c.listed.LiveInFull(t.ID)
	if err != nil {
		return nil, "", c.manifest.secrets.Error(err)
	}
	snapshot, err := c.engine.Apart().Snapshot(ctx, listed, 0)
	if err != nil {
		return nil, "", err
	}
	inUse, err := values.Marshal(snapshot.Values)
	if err != nil {
		return nil, "", err
	}
	d := &draft{c.edits.Open(t.ID, snapshot.Number, inUse, chart), c, t, listed, snapshot.Chart.Version}
	lack, err = d.checkChart(ctx)
	return d, lack, err
}

// checkChart says, before the user has typed anything, why there is no chart to plan with.
func (d *draft) checkChart(ctx context.Context) (lack string, _ error) {
	spec, e := d.spec(), d.cluster.engine.Apart()
	if d.Chart() != "" {
		offline := render.Offline{Charts: charts.NewLoader(), Secrets: e.Cluster().Secrets}
		if err := offline.CheckChart(spec); err != nil {
			lack = err.Error()
		}
		return lack, nil
	}
	err := e.CheckDeployedChart(ctx, spec, charts.NewLoader())
	if need, ok := errors.AsType[*render.NeedChartError](err); ok {
		return fmt.Sprintf("The chart of %s is needed: %s.", d.target.Name, need.Reason), nil
	}
	return "", err
}

// spec returns the upgrade. A chart that the user named is taken as upgrade takes its argument.
func (d *draft) spec() release.Spec {
	spec := d.Upgrade(d.listed, d.cluster.listed.Label)
	if d.Chart() != "" {
		spec.Chart = locateChart(d.Chart())
		spec.Version, spec.Devel = versionFor(spec.Chart, d.version, false)
	}
	return spec
}

func (d *draft) Keep() (source tui.Source, whyNot string, err error) {
	if whyNot, err = d.Save(); whyNot != "" || err != nil {
		return source, whyNot, err
	}
	source = d.cluster.planning(d.target, planner.Goal{Spec: d.spec()})
	start := source.Start
	source.Start = func() tui.Run {
		run := start()
		d.Planned(func() bool { return len(run.Result().Outcome.In(plan.Applied)) > 0 })
		return run
	}
	return source, "", nil
}
