package planner

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// maxDraws bounds the renders spent on telling chance from change. One shows a
// random password; a choice among few values can take several.
const maxDraws = 8

// differsByChance renders as the deployed revision was rendered, and reports
// whether all that differs from it also differs between such renders.
func (r *rendering) differsByChance() bool {
	deployed := r.history.Base()
	asStored := r.again()
	asStored.Revision, asStored.Install = deployed.Origin.Revision, deployed.Origin.Install
	// A password that lookup now keeps was random when it was first made, and so
	// was its checksum.
	asFirst := asStored
	asFirst.Install, asFirst.Lookup = true, r.lookups.hiding(r.ownKeys())
	if asStored.Install {
		asStored = asFirst
	}

	stored, again := deployed.Documents(), r.probe(asStored)
	if !plan.SameShape(stored, again) {
		return false
	}
	unexplained := plan.Differ(stored, stored, again)
	explain := func(first []release.Document, second helm.Input) {
		if len(unexplained) > 0 {
			unexplained = unexplained.NotByChance(plan.Differ(stored, first, r.probe(second)))
		}
	}
	if len(unexplained) > 0 && r.volatile() {
		explain(again, asStored.Redrawn(1))
	}
	if len(unexplained) > 0 && r.volatile() && !asStored.Install {
		explain(r.probe(asFirst), asFirst.Redrawn(1))
	}
	if deployed.Stamp.Version == 0 {
		for _, other := range asStored.AsOtherMinorVersions() {
			explain(again, other)
		}
	}
	for n := 2; n <= maxDraws && len(unexplained) > 0 && r.volatile(); n++ {
		explain(again, asStored.Redrawn(n))
	}
	return len(unexplained) == 0 && r.samePinned()
}

// pinned returns the input without chance, and without the release's own objects, of which
// some were made by chance.
func (r *rendering) pinned() helm.Input {
	in := r.input.Pinned()
	in.Lookup = r.lookups.hiding(r.ownKeys())
	return in
}

// renderDigest identifies what the templates give, or is empty if they fail.
func renderDigest(in helm.Input) string {
	out, err := helm.Execute(in)
	if err != nil {
		return ""
	}
	return out.Digest()
}

// pinnedToStamp returns what lets a later plan tell a changed lookup from chance, even
// where a hash mixes both. It spends a render only on a chart that has both.
func (r *rendering) pinnedToStamp() string {
	own := r.ownKeys()
	external := func(query release.Ref) bool { return !own.Has(query.Key()) }
	if (r.input.DNS || slices.ContainsFunc(r.stamp.Lookups, external)) && r.volatile() {
		return renderDigest(r.pinned())
	}
	return ""
}

// samePinned reports whether a render without chance gives what it did for the deployed
// revision. It says nothing against a chart whose chance cannot all be pinned.
func (r *rendering) samePinned() bool {
	stamped := r.history.Base().Stamp.Pinned
	if stamped == "" {
		return true
	}
	now := renderDigest(r.pinned())
	return now == stamped || now == "" || now != renderDigest(r.pinned())
}

// readsExtras reports whether the objects depend on the chart's README and its like.
func (r *rendering) readsExtras() bool {
	in := r.again().Redrawn(1)
	now := renderDigest(in)
	return now != renderDigest(in.WithOtherExtras()) && now == renderDigest(in)
}
