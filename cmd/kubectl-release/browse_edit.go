package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/tui"
	"github.com/kubectlrelease/kubectl-release/internal/values"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// drafts keeps edited values in memory, so that neither a typing error nor a declined plan loses them.
// On disk there is at most one, and only while the editor runs.
type drafts struct {
	mu sync.Mutex
	// kept holds the last edit of each revision.
	kept map[revisionID]edit
	// dir holds the file that is being edited, and whatever the editor puts beside it.
	dir string
}

type revisionID struct {
	release.ID
	revision int
}

// An edit is values as YAML, and the chart that the user named for them, if any.
type edit struct {
	text  []byte
	chart string
}

func (d *drafts) recall(id revisionID) edit {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.kept[id]
}

func (d *drafts) remember(id revisionID, e edit) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.kept == nil {
		d.kept = map[revisionID]edit{}
	}
	d.kept[id] = e
}

func (d *drafts) writeFile(name string, text []byte) (path string, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dir, err = os.MkdirTemp("", "kubectl-release-values-"); err != nil {
		return "", err
	}
	path = filepath.Join(d.dir, name)
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return "", errors.Join(err, os.RemoveAll(d.dir))
	}
	return path, nil
}

func (d *drafts) removeFile() {
	d.mu.Lock()
	defer d.mu.Unlock()
	_ = os.RemoveAll(d.dir) // It is ours, and "" is nothing to remove.
	d.dir = ""
}

// A draft is the tui.Draft of one revision.
type draft struct {
	cluster *browsedCluster
	target  tui.Target
	edit
	// deployed is the text of the values in use, and version that of their chart.
	deployed []byte
	version  string
	path     string
}

const draftHeader = "# The values of %s, revision %d, secrets included.\n# Save and close to see the plan.\n"

func (c *browsedCluster) Edit(ctx context.Context, t tui.Target, chart string) (tui.Draft, error) {
	snapshot, err := c.Snapshot(ctx, t.ID, 0)
	if err != nil {
		return nil, err
	}
	d := &draft{cluster: c, target: t, version: snapshot.Chart.Version}
	d.deployed = fmt.Appendf(nil, draftHeader, t.ID, snapshot.Number)
	if len(snapshot.Values) > 0 {
		text, err := yaml.Marshal(snapshot.Values)
		if err != nil {
			return nil, err
		}
		d.deployed = append(d.deployed, text...)
	}
	if d.edit = c.drafts.recall(d.id()); d.text == nil {
		d.text = d.deployed
	}
	d.chart = cmp.Or(chart, d.chart)
	return d, d.checkChart(ctx)
}

func (d *draft) id() revisionID { return revisionID{d.target.ID, d.target.Revision} }

// checkChart makes sure, before the user has typed anything, that there is a chart to plan with.
func (d *draft) checkChart(ctx context.Context) error {
	spec, secrets := d.spec(), d.cluster.Cluster().Secrets
	if d.chart != "" {
		if err := (render.Offline{Charts: charts.NewLoader(), Secrets: secrets}).Lock([]release.Spec{spec}); err != nil {
			return &tui.NeedChartError{Reason: spec.OneOff.Advise(err.Error())}
		}
		return nil
	}
	err := d.cluster.CheckDeployedChart(ctx, spec, charts.NewLoader())
	if lack, ok := errors.AsType[*render.NeedChartError](err); ok {
		return &tui.NeedChartError{Reason: fmt.Sprintf("The chart of %s is needed: %s.", d.target.Name, lack.Reason)}
	}
	return err
}

// spec returns the upgrade that has just the draft's values, and the deployed version of the chart.
func (d *draft) spec() release.Spec {
	spec, text := d.cluster.spec(d.target.ID), d.text
	spec.OneOff = &release.OneOff{Reuse: release.ReuseNothing}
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
	d.path, err = d.cluster.drafts.writeFile(d.target.Name+".yaml", d.text)
	return d.path, err
}

func (d *draft) Discard() {
	d.cluster.drafts.removeFile()
	d.cluster.drafts.remember(d.id(), edit{chart: d.chart})
}

func (d *draft) Keep() (_ tui.Source, changed bool, err error) {
	defer d.cluster.drafts.removeFile()
	if d.text, err = yamlfile.ReadFile(d.path); err != nil {
		return tui.Source{}, false, err
	}
	d.cluster.drafts.remember(d.id(), d.edit)
	return d.cluster.planning(d.target, planner.Goal{Spec: d.spec()}), !bytes.Equal(d.text, d.deployed), nil
}
