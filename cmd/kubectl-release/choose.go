package main

import (
	"context"
	"errors"

	"github.com/kubectlrelease/kubectl-release/internal/engine/apply"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/source"
)

// selected returns the chosen releases, for a command that reads no values.
func (f *manifestFlags) selected(names ...string) (_ []manifest.Release, err error) {
	if f.loaded, err = f.source().Load(source.Mode{NamesOnly: true}); err != nil {
		return nil, err
	}
	return f.loaded.Selected(names)
}

// find returns releases for the commands that need no manifest.
func (f *manifestFlags) find(names ...string) (_ []manifest.Release, err error) {
	if f.loaded, err = f.source().LoadIfPresent(); err != nil {
		return nil, err
	}
	return f.loaded.Named(names)
}

// checkScope refuses -l where the live releases are listed, and names beside --all-namespaces.
func (f *manifestFlags) checkScope(everywhere bool, names []string) error {
	if f.selector.value != "" && (everywhere || !f.source().Present()) || everywhere && len(names) > 0 {
		return errors.New("-l chooses among a manifest's releases, and --all-namespaces takes neither it nor names")
	}
	return nil
}

// forRendering returns the chosen releases, and gives offline their charts.
func (f *manifestFlags) forRendering(
	ctx context.Context, offline *render.Offline, names []string,
) (_ []manifest.Release, err error) {
	if err := f.prepare(ctx, names); err != nil {
		return nil, err
	}
	if f.loaded, err = f.source().Load(source.Mode{}); err != nil {
		return nil, err
	}
	if offline.Charts, err = f.source().Charts(); err != nil {
		return nil, err
	}
	return f.loaded.Choose(names)
}

// prepare runs the prepare hooks of the chosen releases, if the user asked for that.
func (f *manifestFlags) prepare(ctx context.Context, names []string) (err error) {
	if !f.given.Prepare {
		return nil
	}
	if f.loaded, err = f.source().Load(source.Mode{NamesOnly: true}); err != nil {
		return err
	}
	specs, err := f.loaded.ToPrepare(names)
	if err != nil {
		return err
	}
	f.mayWrite.Store(true) // A signal must end the hook too.
	defer f.mayWrite.Store(false)
	return apply.Prepare(ctx, specs, f.cluster().contextName(), &f.secrets, func(event plan.Event) {
		_ = f.stderr().Rows(report.Event(event))
	})
}

// describe tells a request what the manifest that was last loaded says beyond its releases,
// and returns its context.
func (f *manifestFlags) describe(request *planner.Request) string {
	f.loaded.Describe(request)
	return f.loaded.Context
}

// fromManifest makes the manifest's chosen releases the goals.
func (s *session) fromManifest(names []string) goalSource {
	f, prepared := s.manifest, false
	s.plansManifest = true
	return func(ctx context.Context, request *planner.Request) (_ string, err error) {
		if !prepared { // Planning again must not write, nor print over the terminal UI.
			if err := f.prepare(ctx, names); err != nil {
				return "", err
			}
		}
		if prepared = true; request.PlanOnly {
			f.loaded, err = f.source().LoadToShow(names)
		} else {
			f.loaded, err = f.source().Load(source.Mode{})
		}
		if err != nil {
			return "", err
		}
		return f.loaded.Context, f.loaded.AddGoals(ctx, request, names)
	}
}
