package planner

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/render"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// maxDraws bounds the renders spent on telling chance from change. One shows a
// random password; a choice among few values can take several.
const maxDraws = 8

// reproduces renders as the deployed revision was rendered, and reports
// whether all that differs from it also differs between such renders.
func (r *rendering) reproduces(deployed *helm.Revision) bool {
	asStored := r.again()
	asStored.Revision, asStored.Install = deployed.Origin.Revision, deployed.Origin.Install
	// A password that lookup now keeps was random when it was first made, and so
	// was its checksum.
	asFirst := asStored
	asFirst.Install, asFirst.Lookup = true, r.lookups.hiding(r.ownKeys())
	if asStored.Install {
		asStored = asFirst
	}

	stored, again := deployed.Documents(), render.Probe(asStored)
	if !plan.SameShape(stored, again) {
		return false
	}
	unexplained := plan.Differ(stored, stored, again)
	explain := func(first []release.Document, second helm.Input) {
		if len(unexplained) > 0 {
			unexplained = unexplained.NotByChance(plan.Differ(stored, first, render.Probe(second)))
		}
	}
	explain(again, asStored.Redrawn(1))
	if len(unexplained) > 0 && r.volatile() && !asStored.Install {
		explain(render.Probe(asFirst), asFirst.Redrawn(1))
	}
	if len(unexplained) > 0 && deployed.Stamp.Version == 0 {
		dropping, keeping := asStored.AsOtherMinorVersions()
		unexplained = unexplained.NotBetween(stored, render.Probe(dropping), render.Probe(keeping))
	}
	for n := 2; n <= maxDraws && len(unexplained) > 0 && r.volatile(); n++ {
		explain(again, asStored.Redrawn(n))
	}
	return len(unexplained) == 0
}

// objectsDigest identifies the objects that the templates give, or is empty if they fail.
func (r *rendering) objectsDigest(in helm.Input) string {
	in.Rewrite = nil // A program may bring chance of its own.
	var objects []map[string]any
	for _, document := range render.Probe(in) {
		objects = append(objects, document.Object)
	}
	if objects == nil {
		return ""
	}
	return target.Digest(objects)
}

// pinnedDigest is that of a render without chance, and without the release's own objects,
// of which some were made by chance.
func (r *rendering) pinnedDigest(install bool) string {
	in := r.input.Pinned()
	in.Install, in.Lookup = install, r.lookups.hiding(r.ownKeys())
	digest := r.objectsDigest(in)
	if digest == "" && !install { // An upgrade may insist on those objects.
		return r.pinnedDigest(true)
	}
	return digest
}

// pinnedToStamp returns what lets a later plan tell a changed lookup from chance, even
// where a hash mixes both. It spends a render only on a chart that has both.
func (r *rendering) pinnedToStamp() string {
	own := r.ownKeys()
	external := func(query release.Ref) bool { return !own.Has(query.Key()) }
	if (r.input.DNS || slices.ContainsFunc(r.stamp.Lookups, external)) && r.volatile() {
		return r.pinnedDigest(r.input.Install)
	}
	return ""
}

// samePinned reports whether a render without chance gives what it did for the deployed revision.
func (r *rendering) samePinned() bool {
	stamp := r.history.Base().Stamp
	return stamp.Pinned == "" || stamp.Pinned == r.pinnedDigest(stamp.Install)
}

// readsExtras reports whether the objects depend on the chart's README and its like.
func (r *rendering) readsExtras() bool {
	in := r.again().Redrawn(1)
	return r.objectsDigest(in) != r.objectsDigest(in.WithOtherExtras())
}
