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

// A browsedCluster is the tui.Cluster of an engine. Each view and plan learns its secrets apart.
type browsedCluster struct {
	engine   *engine.Engine
	manifest *manifestFlags
	// listed is the manifest as it was at the start, or an empty one. It gives the options of its releases.
	listed *manifest.Manifest
	// manifestName is "" if none is at hand.
	manifestName string
	drafts       drafts
}

func newBrowsedCluster(f *manifestFlags, e *engine.Engine) *browsedCluster {
	c := &browsedCluster{engine: e, manifest: f, listed: f.loaded}
	if f.kube.checkContext(c.listed.Context) != nil { // Its releases are another cluster's.
		c.listed = &manifest.Manifest{}
	}
	if f.present() {
		c.manifestName = f.label()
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
	options := monitor.Options{Namespace: namespace, Spec: c.spec, Show: show}
	return monitor.Start(ctx, c.engine.Cluster(), options).Prefer
}

func (c *browsedCluster) History(ctx context.Context, id release.ID) ([]plan.Record, error) {
	return c.engine.Apart().History(ctx, id)
}

func (c *browsedCluster) CompareRevisions(ctx context.Context, id release.ID, from, to int) (*plan.Plan, error) {
	return c.engine.Apart().CompareRevisions(ctx, c.spec(id), from, to)
}

func (c *browsedCluster) Values(ctx context.Context, id release.ID, revision int, computed bool) ([]plan.Field, error) {
	e := c.engine.Apart()
	snapshot, err := e.Snapshot(ctx, c.spec(id), revision)
	if err != nil {
		return nil, err
	}
	return snapshot.ValueListing(e.Cluster().Secrets, computed), nil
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
	return c.planning(t, planner.Goal{Spec: c.spec(t.ID).Removed(), Expected: true})
}

func (c *browsedCluster) Manifest() (_ tui.Source, present bool) {
	s := c.newSession(c.engine) // A helmfile tells its secrets to the command as it is read.
	return s.runs(s.fromManifest(nil), new(atomic.Pointer[planner.Request])), c.manifestName != ""
}

func (c *browsedCluster) planning(t tui.Target, goal planner.Goal) tui.Source {
	return c.newSession(c.engine.Apart()).runs(func(_ context.Context, request *planner.Request) (string, error) {
		request.Goals, request.Charts = []planner.Goal{goal}, charts.NewLoader()
		if t.Stuck {
			request.Recover.Revision = t.Revision
		}
		return c.listed.Context, nil
	}, new(atomic.Pointer[planner.Request]))
}

func (c *browsedCluster) newSession(e *engine.Engine) *session {
	return &session{planPrinter: &planPrinter{app: c.manifest.app}, manifest: c.manifest, engine: e}
}
