package main

import (
	"context"
	"sync/atomic"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/engine/monitor"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/tui"
)

// A browsedCluster is the tui.Cluster of an engine.
type browsedCluster struct {
	*engine.Engine
	session *session
	// listed is the manifest as it was at the start, or an empty one. It gives the options of its releases.
	listed *manifest.Manifest
	// manifestName is "" if none is at hand.
	manifestName string
	drafts       drafts
}

func newBrowsedCluster(f *manifestFlags, e *engine.Engine) *browsedCluster {
	c := &browsedCluster{Engine: e, listed: f.loaded}
	c.session = &session{planPrinter: &planPrinter{app: f.app}, manifest: f, engine: e}
	if f.kube.checkContext(c.listed.Context) != nil { // Its releases are another cluster's.
		c.listed = &manifest.Manifest{}
	}
	if f.present() {
		c.manifestName = f.paths()[0]
	}
	return c
}

// spec returns a release with the options that the manifest gives it, or else with the default ones.
func (c *browsedCluster) spec(id release.ID) release.Spec {
	if r, err := c.listed.Find(id.String()); err == nil {
		spec := r.Spec()
		spec.Absent, spec.Needs = false, nil
		return spec
	}
	return release.Spec{ID: id, Options: release.DefaultOptions()}
}

func (c *browsedCluster) Watch(ctx context.Context, namespace string, show func(plan.Overview)) func([]release.ID) {
	return monitor.Start(ctx, c.Cluster(), monitor.Options{Namespace: namespace, Spec: c.spec, Show: show}).Prefer
}

func (c *browsedCluster) Values(ctx context.Context, id release.ID, revision int, computed bool) ([]plan.Field, error) {
	snapshot, err := c.Snapshot(ctx, id, revision)
	if err != nil {
		return nil, err
	}
	return snapshot.ValueListing(c.Cluster().Secrets, computed), nil
}

func (c *browsedCluster) Revert(t tui.Target, to int) tui.Source {
	return c.planning(t, planner.Goal{Spec: c.spec(t.ID), Intent: planner.Revert, RevertTo: to})
}

func (c *browsedCluster) Test(t tui.Target) tui.Source {
	return c.planning(t, planner.Goal{Spec: c.spec(t.ID), Intent: planner.Test})
}

func (c *browsedCluster) Repair(t tui.Target) tui.Source {
	return c.planning(t, planner.Goal{Spec: c.spec(t.ID), Intent: planner.Repair})
}

func (c *browsedCluster) Uninstall(t tui.Target) tui.Source {
	goal := planner.Goal{Spec: c.spec(t.ID), Expected: true}
	goal.Absent = true
	return c.planning(t, goal)
}

func (c *browsedCluster) Manifest() (_ tui.Source, present bool) {
	return c.runs(c.session.fromManifest(nil)), c.manifestName != ""
}

func (c *browsedCluster) planning(t tui.Target, goal planner.Goal) tui.Source {
	return c.runs(func(_ context.Context, request *planner.Request) (string, error) {
		request.Goals, request.Recover, request.Charts = []planner.Goal{goal}, t.Stuck, charts.NewLoader()
		return c.listed.Context, nil
	})
}

func (c *browsedCluster) runs(goals goalSource) tui.Source {
	return c.session.runs(goals, new(atomic.Pointer[planner.Request]))
}
