package main

import (
	"context"

	"github.com/kubectlrelease/kubectl-release/internal/bump"
	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/tui"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// triedVersions are the tui.Versions of a session whose goals are a manifest's releases.
type triedVersions struct {
	*session
	goals func(context.Context) (planner.Request, error)
}

// workspace asks the repositories anew, and warns of nothing: the plan has, and it would tear the screen.
func (v triedVersions) workspace() *bump.Workspace {
	files := v.manifest.source()
	files.Warn = func(string) {}
	return bump.New(files, func(string) (*engine.Engine, error) { return v.engine, nil })
}

func (v triedVersions) Offer(ctx context.Context, id release.ID) (versions.Offer, error) {
	return v.workspace().Offer(ctx, id)
}

func (v triedVersions) Keep(ctx context.Context, trial versions.Trial) (versions.Change, func() error, error) {
	return v.workspace().Keep(ctx, trial)
}

func (v triedVersions) Try(trials []versions.Trial) tui.Run {
	request := func(ctx context.Context) (planner.Request, error) {
		request, err := v.goals(ctx)
		if err == nil {
			bump.Try(&request, trials)
		}
		return request, err
	}
	return v.engine.NewRun(engine.RunOptions{Request: request, RevertOnFailure: v.revertOnFailure})
}

// warnOfUnwritten leaves in the scrollback that the files lag behind what was applied.
func (a *app) warnOfUnwritten(trials []versions.Trial) {
	for _, trial := range trials {
		a.warn("%s was given %s, and the files still give %s; to keep it, run %s bump %[1]s --to %[2]s",
			trial.ID, trial.Version, trial.Wanted, a.name())
	}
}
