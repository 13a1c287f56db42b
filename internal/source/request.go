package source

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/git"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Describe tells a request what the files say beyond their releases.
func (l Listing) Describe(request *planner.Request) {
	request.Namespaces = l.Namespaces
	request.Ownership.Owner = l.Owner
	request.Ownership.Environment = l.Environment
	request.Ownership.Environments = slices.Collect(maps.Keys(l.Environments))
}

// AddGoals asks for the chosen releases to become what the files describe.
func (l Listing) AddGoals(ctx context.Context, request *planner.Request, names []string) error {
	if request.Ownership.Prune && l.Owner == "" {
		if l.source.IsHelmfile() {
			return errors.New("--prune cannot know a helmfile's former releases; give each installed: false")
		}
		return errors.New("--prune needs the manifest to have a name, by which it knows its releases")
	}
	releases, err := l.Choose(names)
	if err != nil {
		return err
	}
	for _, spec := range manifest.Specs(releases) {
		request.Goals = append(request.Goals, planner.Goal{Spec: spec})
	}
	l.Describe(request)
	request.Prepared, request.Ownership.Listed = l.source.Prepare, l.Listed()
	request.Commit = sync.OnceValue(func() string { return git.Head(context.WithoutCancel(ctx), l.source.Dir()) })
	request.Charts, err = l.source.Charts()
	return err
}

// ToPrepare returns the releases whose prepare hooks come before a render of the chosen ones.
func (l Listing) ToPrepare(names []string) ([]release.Spec, error) {
	releases, err := l.Select(names, l.source.Selector)
	if err == nil && l.source.IncludeNeeds {
		releases = l.WithNeeds(releases)
	}
	return manifest.Specs(releases), err
}
