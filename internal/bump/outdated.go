package bump

import (
	"cmp"
	"context"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/source"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// Outdated returns how the chosen releases of the files stand. It does without a cluster if it must.
func (s *Workspace) Outdated(ctx context.Context, names []string) ([]versions.Standing, error) {
	listing, err := s.source.Load(source.Mode{Isolate: true})
	if err != nil {
		return nil, err
	}
	releases, err := listing.Selected(names)
	if err != nil {
		return nil, err
	}
	releases = slices.DeleteFunc(releases, func(r manifest.Release) bool {
		return r.State == manifest.Absent || !r.Source.Given() && r.Pin().Fault == ""
	})
	lock, err := charts.ReadLock(s.source.LockPath())
	if err != nil {
		return nil, err
	}
	// The repositories are asked meanwhile.
	var deployed []release.ChartVersion
	awaitCluster := parallel.Start(func() (err error) {
		deployed, err = s.deployed(ctx, listing.Context, manifest.IDs(releases))
		return err
	}, func(error) {})
	wants, err := parallel.Map(releases, func(r manifest.Release) (want, error) {
		return s.want(ctx, listing.Context, r.Pin(), r.Spec(), lock), nil
	})
	if unknown := awaitCluster(); unknown != nil {
		s.source.Warn("what is deployed is not known: " + s.masked(unknown))
	}
	standings := make([]versions.Standing, len(wants))
	for i := range wants {
		standings[i] = s.standing(&wants[i], deployed[i])
	}
	return standings, cmp.Or(err, ctx.Err())
}

func (s *Workspace) standing(w *want, deployed release.ChartVersion) versions.Standing {
	row := versions.Standing{
		ID: w.Release, Deployed: deployed.Version, Wanted: w.planned(deployed), Note: w.unlisted, Error: s.masked(w.err),
		Chart: cmp.Or(w.request.ChartName(), deployed.Name, s.source.Secrets.Message(w.fileName())),
	}
	if w.request.Given() {
		row.Source = s.source.Secrets.Message(w.request.Place())
	}
	if !versions.IsExact(w.Text) {
		row.Range = w.Text
	}
	switch {
	case w.err != nil, w.unlisted != "":
		return row
	case row.Wanted == "":
		row.Error = w.noMatch().Error()
		return row
	case w.catalog.Versions.Find(row.Wanted) == "":
		row.Note = row.Wanted + " is not published"
	case deployed.Name != "" && deployed.Name != row.Chart:
		row.Note = "chart " + deployed.Name + " is deployed"
	}
	compare(&row, row.Wanted, w.catalog, w.request.Devel)
	return row
}

// compare adds what is published after a version.
func compare(row *versions.Standing, from string, catalog charts.Catalog, devel bool) {
	row.SameMajor = catalog.Versions.Newest(from, versions.Minor, devel)
	row.Newest = catalog.Versions.Newest(from, versions.Major, devel)
	row.Outdated, row.Deprecated = row.Newest != from, catalog.Deprecated
}
