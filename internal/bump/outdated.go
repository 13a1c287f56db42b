package bump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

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
		s.source.Warn("what is deployed is not known: " + s.words(unknown))
	}
	standings := make([]versions.Standing, len(wants))
	for i := range wants {
		standings[i] = s.standing(&wants[i], deployed[i])
	}
	return standings, cmp.Or(err, ctx.Err())
}

// A want is what the files ask of a release's chart, and what is published of it.
type want struct {
	release.Pin
	request charts.Request
	catalog charts.Catalog
	// held is the one version that the files and their locks allow, if there is only one.
	held string
	// unlisted says why the chart has no versions to list, and err why they are not known.
	unlisted string
	err      error
}

func (s *Workspace) want(
	ctx context.Context, kubeContext string, pin release.Pin, spec release.Spec, lock *charts.Lock,
) want {
	w := want{Pin: pin, request: s.request(ctx, kubeContext, spec)}
	tag, _ := w.request.Fixed()
	entry, _ := lock.Find(w.request.LockKey())
	if w.held = cmp.Or(entry.Version, tag); versions.IsExact(spec.Version) {
		w.held = cmp.Or(w.held, spec.Version)
	}
	switch {
	case pin.Fault != "":
		w.err = errors.New(pin.Fault)
	case !w.request.Remote():
		w.unlisted = "a local chart"
	case !w.request.Listed():
		w.unlisted = "an archive's address"
	case !versions.IsRange(spec.Version):
		w.err = fmt.Errorf("%s: its version is not known here, or is neither a version nor a range", pin.At)
	default:
		w.catalog, w.err = s.catalog(ctx, w.request)
	}
	w.held = cmp.Or(w.catalog.Versions.Find(w.held), w.held)
	return w
}

// fileName names a chart that only its place tells. An address's query may hold a token.
func (w *want) fileName() string {
	place, _, _ := strings.Cut(cmp.Or(w.request.Place(), w.Chart), "?")
	return path.Base(filepath.ToSlash(place))
}

func (w *want) admitted() versions.List {
	return w.catalog.Versions.Within(w.request.Version, w.request.Devel)
}

// planned returns the version that a plan would take, or "" if there is none.
func (w *want) planned(deployed release.ChartVersion) string {
	admitted := w.admitted()
	switch {
	case w.held != "", len(admitted) == 0:
		return w.held
	case !w.request.Newest && deployed.Name == w.request.ChartName() && admitted.Find(deployed.Version) != "":
		return deployed.Version
	default:
		return admitted[0].Version
	}
}

func (w *want) noMatch() error {
	return fmt.Errorf("no version matches %s; the newest is %s",
		cmp.Or(w.request.Version, "* without devel"), w.catalog.Versions[0].Version)
}

func (s *Workspace) standing(w *want, deployed release.ChartVersion) versions.Standing {
	row := versions.Standing{
		ID: w.Release, Deployed: deployed.Version, Wanted: w.planned(deployed), Note: w.unlisted, Error: s.words(w.err),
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
