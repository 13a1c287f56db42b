package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/tui"
	"github.com/kubectlrelease/kubectl-release/internal/values"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A draft is the tui.Draft of one revision.
type draft struct {
	cluster *browsedCluster
	target  tui.Target
	edit
	// header heads the file. deployed is the text of the values in use, and version that of their chart.
	header, deployed, version string
	path                      string
}

const (
	freshHeader = "# The values of %s, revision %d, secrets included.\n" +
		"# Save and close to see the plan. An empty file cancels.\n"
	keptHeader = "# Your edit of %s, revision %d, which has not been applied.\n" +
		"# Save and close to see the plan. An empty file drops the edit.\n"
	overtakenNote = "\n# You had edited revision %d, which is no longer in use, to this:\n"
)

func (c *browsedCluster) Edit(ctx context.Context, t tui.Target, chart string) (tui.Draft, error) {
	snapshot, err := c.engine.Apart().Snapshot(ctx, c.spec(t.ID), 0)
	if err != nil {
		return nil, err
	}
	d := &draft{cluster: c, target: t, version: snapshot.Chart.Version}
	if d.deployed, err = values.Marshal(snapshot.Values); err != nil {
		return nil, err
	}
	kept := c.drafts.recall(t.ID)
	d.edit = edit{text: d.deployed, chart: cmp.Or(chart, kept.chart), of: snapshot.Number}
	d.header = fmt.Sprintf(freshHeader, t.ID, d.of)
	if kept.of == d.of {
		d.header, d.text = fmt.Sprintf(keptHeader, t.ID, d.of), kept.text
	} else if kept.of != 0 {
		d.text += fmt.Sprintf(overtakenNote, kept.of)
		for line := range strings.Lines(kept.text) {
			d.text += "# " + line
		}
		d.deployed = d.text
	}
	return d, d.checkChart(ctx)
}

// checkChart makes sure, before the user has typed anything, that there is a chart to plan with.
func (d *draft) checkChart(ctx context.Context) error {
	spec, e := d.spec(), d.cluster.engine.Apart()
	if d.chart != "" {
		offline := render.Offline{Charts: charts.NewLoader(), Secrets: e.Cluster().Secrets}
		if err := offline.Lock([]release.Spec{spec}); err != nil {
			return &tui.NeedChartError{Reason: spec.OneOff.Advise(err.Error())}
		}
		return nil
	}
	err := e.CheckDeployedChart(ctx, spec, charts.NewLoader())
	if lack, ok := errors.AsType[*render.NeedChartError](err); ok {
		return &tui.NeedChartError{Reason: fmt.Sprintf("The chart of %s is needed: %s.", d.target.Name, lack.Reason)}
	}
	return err
}

// spec returns the upgrade that has just the draft's values, and the deployed version of the chart.
func (d *draft) spec() release.Spec {
	spec, text := d.cluster.spec(d.target.ID), []byte(d.header+d.text)
	spec.OneOff, spec.Reuse = &release.OneOff{EditOf: d.of}, release.ReuseNothing
	if spec.Content != nil {
		spec.OneOff.ListedIn = d.cluster.manifestName
	}
	spec.Content = values.Flags{Files: []string{"edited values"}, Read: func(string) ([]byte, error) { return text, nil }}
	spec.Version, spec.Devel, spec.Verify, spec.Helm = "", false, false, 0
	spec.Chart.Deployed = true
	if d.chart != "" {
		spec.Chart = locateChart(d.chart)
		spec.Version, spec.Devel = versionFor(spec.Chart, d.version, false)
	}
	return spec
}

func (d *draft) Write() (_ string, err error) {
	d.path, err = d.cluster.drafts.writeFile(d.target.Name+".yaml", d.header+d.text)
	return d.path, err
}

func (d *draft) Discard() {
	d.cluster.drafts.removeFile()
	d.cluster.drafts.remember(d.target.ID, edit{})
}

func (d *draft) Keep() (source tui.Source, whyNot string, err error) {
	saved, err := yamlfile.ReadFile(d.path)
	d.Discard()
	if err != nil {
		return source, "", err
	}
	if len(bytes.TrimSpace(saved)) == 0 {
		return source, "The file is empty, so nothing is planned. For no values at all, leave {} in it.", nil
	}
	text, headed := strings.CutPrefix(string(saved), d.header)
	if d.text = text; !headed { // The lines of an error are those that the user saw.
		d.header = ""
	}
	if d.text == d.deployed {
		d.cluster.drafts.remember(d.target.ID, edit{chart: d.chart})
		return source, "The values are as they were.", nil
	}
	d.cluster.drafts.remember(d.target.ID, d.edit)
	source = d.cluster.planning(d.target, planner.Goal{Spec: d.spec()})
	start := source.Start
	source.Start = func() tui.Run {
		d.run = start()
		d.cluster.drafts.remember(d.target.ID, d.edit)
		return d.run
	}
	return source, "", nil
}
