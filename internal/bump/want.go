package bump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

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
