package merge

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// In this file, changes are those that the dry run of the merged object showed, or
// the estimate if it was refused.

// Futile reports whether the server undoes all that a repair would send. Whatever
// else changes, such as a webhook's time stamp, would change with any write.
func (r *Result) Futile(changes []diff.Change) bool {
	if len(changes) == 0 || len(r.Stored) == 0 || r.Edited() {
		return false
	}
	sent := diff.IndexChanges(Changes(r.Live, r.Object))
	return !slices.ContainsFunc(changes, func(c diff.Change) bool {
		restamped := isAnnotation(c.Path) && r.untouched(c.Path) && !same(c.Path, r.Object, c.To)
		return sent.Overlaps(c.Path) && !restamped
	})
}

// Unclaimed returns the changes' paths at which the live object differs from the
// chart although nobody has written there since the release did. Admission is the
// likely cause: the server credits what a webhook rewrites to the request's sender.
func (r *Result) Unclaimed(changes []diff.Change) []diff.Path {
	var paths []diff.Path
	for _, c := range changes {
		if r.untouched(c.Path) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// Rewritten reports whether admission made the difference at an unclaimed path.
// created is what the server makes of the desired object as a new one, or nil if it
// did not say. immutable says that it refuses the update as one of a fixed field.
func (r *Result) Rewritten(path diff.Path, created map[string]any, immutable bool) bool {
	if created == nil {
		return immutable // Only its creation can have set such a field.
	}
	value, _ := path.In(created)
	// A stamp is another each time, and so may be the digest of an image.
	return same(path, r.Live, value) || (immutable || isAnnotation(path)) && !same(path, canonical(r.Object), value)
}

// Unmoved returns the fields that the chart drops and that stay as they are.
func (r *Result) Unmoved(changes []diff.Change) []diff.Path {
	var paths []diff.Path
	moved := diff.IndexChanges(changes)
	for _, c := range r.Estimate() {
		if c.Op == diff.OpRemove && !moved.Overlaps(c.Path) && r.wasSet(c) && r.Edited() {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

// allocated are the fields of a Service that a new one never gets alike by default.
var allocated = []string{"clusterIP", "clusterIPs", "nodePort", "healthCheckNodePort"}

// Retained reports whether the server holds on to an unmoved field, whose value may
// instead be the default. created is as for Rewritten.
func (r *Result) Retained(path diff.Path, created map[string]any) bool {
	if r.Desired["kind"] == "Service" && slices.Contains(allocated, path.LastField()) {
		return true
	}
	value, _ := path.In(created)
	return created != nil && !same(path, r.Live, value)
}

// untouched reports whether a path has drifted with the release as its only writer.
func (r *Result) untouched(path diff.Path) bool {
	return r.drifted.Contains(path) && r.Manager(path) == release.FieldManager
}

// same reports whether an object has the value at a path.
func same(path diff.Path, object map[string]any, value any) bool {
	present, _ := path.In(object)
	return diff.Equal(present, value)
}

// isAnnotation also counts those of a template.
func isAnnotation(path diff.Path) bool {
	return len(path) > len(annotations) && annotations.Contains(path[len(path)-len(annotations)-1:])
}
