package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/git"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/source"
)

// A reading is one side on its way from its name to its snapshots.
type reading struct {
	Side
	source source.Source
	// checkout is set for a commit. Its files go by absolute paths if the user's did.
	checkout *git.Checkout
	absolute bool
	// manifest is set once the side is open, if it has anything to render.
	manifest *manifest.Manifest
	// leftOut has as its keys what the manifest did without. A helmfile adds to it during the renders.
	leftOut sync.Map
	result  plan.Side
}

func (r Request) newReading(s Side) *reading {
	side := &reading{Side: s, source: r.Source, absolute: filepath.IsAbs(r.Source.Named()[0])}
	side.source.Environment, side.result.Name = r.environmentOf(s), s.label()
	return side
}

// rename gives the files of a commit, in a text, the names that the user knows.
func (side *reading) rename(text string) string {
	if side.checkout == nil {
		return text
	}
	return side.checkout.Rename(text, side.absolute)
}

// fault says which side an error is of, unless that is plain.
func (side *reading) fault(err error) error {
	switch {
	case err == nil, side.kind == files, side.kind == revision:
		return err
	case side.checkout != nil && !errors.Is(err, errNotInCommit):
		err = errors.New(side.rename(err.Error()))
	}
	return fmt.Errorf("%s: %w", side.text, err)
}

// open reads a stored side, and the manifest of any other.
func (r Request) open(ctx context.Context, side *reading) (err error) {
	if side.kind == revision {
		side.result, err = r.readStored(ctx, side.source, side.number)
		return err
	}
	if side.checkout != nil {
		if side.source, err = inCheckout(side.source, side.checkout); err != nil {
			return err
		}
	}
	side.manifest, err = side.source.Read(source.Mode{
		Isolate: true, Comparing: true, OnLeftOut: func(what string) { side.leftOut.Store(what, nil) },
	})
	return err
}

func (r Request) readStored(ctx context.Context, s source.Source, number int) (plan.Side, error) {
	listing, err := s.LoadIfPresent()
	if err != nil {
		return plan.Side{}, err
	}
	releases, err := listing.Named(r.Names)
	if err != nil {
		return plan.Side{}, err
	}
	e, err := r.Connect(listing.Context)
	if err != nil {
		return plan.Side{}, err
	}
	return e.Side(ctx, manifest.Specs(releases), number)
}

// render renders the chosen releases that a side's manifest has. The other side may have the rest.
func (r Request) render(side *reading, other []*plan.Snapshot) (err error) {
	if side.manifest == nil {
		return nil
	}
	offline := r.Offline
	if offline.Charts, err = side.source.Charts(); err != nil {
		return err
	}
	if side.checkout != nil { // It may fetch subcharts that its lock never had to list. This is not saved.
		offline.Charts.Lock = charts.LearningLock(side.source.LockPath(), offline.Charts.Lock.Entries())
	}
	releases, err := r.choose(side.manifest)
	if err != nil {
		return err
	}
	specs := make([]release.Spec, len(releases))
	for i := range releases {
		specs[i] = side.spec(&releases[i], other)
	}
	side.result.Releases, side.result.Namespaces = offline.Snapshots(specs), r.namespaces(side.manifest, releases)
	for _, s := range side.result.Releases {
		i := slices.IndexFunc(specs, func(spec release.Spec) bool { return spec.ID == s.ID })
		side.finish(s, &releases[i])
	}
	return nil
}

func (r Request) choose(m *manifest.Manifest) ([]manifest.Release, error) {
	names := slices.Clone(r.Names)
	for i, name := range names {
		if found, _ := m.Matching([]string{name}, ""); len(found) == 0 && r.acrossNamespaces() {
			names[i] = path.Base(name) // Its namespace is that of the other side.
		}
	}
	return m.Matching(names, r.Source.Selector)
}

func (side *reading) spec(r *manifest.Release, other []*plan.Snapshot) release.Spec {
	spec := r.Spec()
	if side.checkout != nil {
		spec = committedSpec(r, side.checkout)
	}
	for _, stored := range other {
		if stored.Number > 0 && stored.Name == spec.Name { // As an apply would.
			spec.Helm = cmp.Or(spec.Helm, stored.Helm)
		}
	}
	return spec
}

// namespaces returns the declared namespaces that are to be compared.
func (r Request) namespaces(m *manifest.Manifest, chosen []manifest.Release) map[string]release.Namespace {
	if r.stored() { // A record has none.
		return nil
	}
	declared := maps.Clone(m.Namespaces)
	maps.DeleteFunc(declared, func(name string, _ release.Namespace) bool {
		isIn := func(r manifest.Release) bool { return r.Namespace == name }
		// Only its releases tell which namespace of another environment is its counterpart.
		return r.acrossNamespaces() && slices.ContainsFunc(m.Releases, isIn) && !slices.ContainsFunc(chosen, isIn)
	})
	return declared
}

// finish adds to a snapshot what only its side knows.
func (side *reading) finish(s *plan.Snapshot, r *manifest.Release) {
	for what := range side.leftOut.Range {
		s.LeftOut = append(s.LeftOut, fmt.Sprint(what))
	}
	if side.checkout != nil {
		s.LeftOut = append(s.LeftOut, side.fromWorkTree(s, r)...)
	}
	for i, what := range s.LeftOut {
		s.LeftOut[i] = side.rename(what)
	}
	for i, from := range s.Sources {
		s.Sources[i].Place = side.rename(from.Place)
	}
	if s.Err != nil && side.kind != files {
		s.Err = fmt.Errorf("in %s: %s", side.text, side.rename(s.Err.Error()))
	}
}
