package main

import (
	"context"
	"sync/atomic"

	"github.com/kubectlrelease/kubectl-release/internal/edits"
	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/monitor"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/source"
	"github.com/kubectlrelease/kubectl-release/internal/tui"
)

// A browsedCluster is the tui.Cluster of an engine. Each view and plan learns its secrets apart.
type browsedCluster struct {
	engine   *engine.Engine
	manifest *manifestFlags
	// listed is the manifest as it was at the start, or an empty one. It gives the options of its releases.
	listed source.Listing
	// hasManifest holds also for one that could not be read. Planning it tells what is wrong.
	hasManifest bool
	edits       edits.Store
}

func (c *browsedCluster) Watch(ctx context.Context, namespace string, show func(plan.Overview)) func([]release.ID) {
	options := monitor.Options{Namespace: namespace, Spec: c.listed.Live, Show: show}
	return monitor.Start(ctx, c.engine.Cluster(), options).Prefer
}

func (c *browsedCluster) History(ctx context.Context, id release.ID) ([]plan.Record, error) {
	return c.engine.Apart().History(ctx, id)
}

func (c *browsedCluster) CompareRevisions(ctx context.Context, id release.ID, from, to int) (*plan.Plan, error) {
	return c.engine.Apart().CompareRevisions(ctx, c.listed.Live(id), from, to)
}

func (c *browsedCluster) Values(ctx context.Context, id release.ID, revision int, computed bool) ([]plan.Field, error) {
	e := c.engine.Apart()
	snapshot, err := e.Snapshot(ctx, c.listed.Live(id), revision)
	if err != nil {
		return nil, err
	}
	return snapshot.ValueListing(e.Cluster().Secrets, computed), nil
}

func (c *browsedCluster) Revert(t tui.Target, to int) tui.Source {
	return c.planning(t, planner.Goal{Spec: c.listed.Live(t.ID), Intent: planner.Revert, RevertTo: to})
}

func (c *browsedCluster) Test(t tui.Target) tui.Source {
	return c.planning(t, planner.Goal{Spec: c.listed.Live(t.ID), Intent: planner.Test})
}

func (c *browsedCluster) Repair(t tui.Target) tui.Source {
	return c.planning(t, planner.Goal{Spec: c.listed.Live(t.ID), Intent: planner.Repair})
}

func (c *browsedCluster) Uninstall(t tui.Target) tui.Source {
	return c.planning(t, planner.Goal{Spec: c.listed.Live(t.ID).Removed(), Expected: true})
}

func (c *browsedCluster) HasManifest() bool { return c.hasManifest }

func (c *browsedCluster) Manifest() tui.Source {
	s := c.newSession(c.engine) // A helmfile tells its secrets to the command as it is read.
	return s.runs(s.fromManifest(nil), new(atomic.Pointer[planner.Request]))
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
