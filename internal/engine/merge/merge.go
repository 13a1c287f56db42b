// Package merge computes what a live object should become, from what its release
// stored and what it wants now. The dry run and the write both use its patch.
//
// It follows kubectl's three-way merge, and differs where that one loses
// fields: list items may share a merge key (port 53 for TCP and UDP), several
// revisions may count as stored, and what a controller filled in stays.
package merge

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// Input holds the versions of one object. None of them is modified.
type Input struct {
	// Stored holds the object as of each revision that may have written it.
	Stored  []map[string]any
	Desired map[string]any
	Live    map[string]any
	// Ignored are the paths that keep their live value.
	Ignored []diff.Path
	// Replace drops whatever Desired does not hold, but for what the cluster assigned.
	Replace bool
}

// A Result is the outcome of a merge.
type Result struct {
	Input
	// Object is Live with the changes made. It shares parts with the input.
	Object map[string]any
	// Drift lists where Live had left what was stored.
	Drift []plan.Drift

	estimate func() []diff.Change
	drifted  diff.Index[plan.Drift]
}

// Merge returns the live object with the desired state merged in.
func Merge(in Input) *Result {
	r := &Result{Input: in}
	r.estimate = sync.OnceValue(r.likelyChanges)
	stored := make([]any, len(in.Stored))
	for i, object := range in.Stored {
		stored[i] = object
	}
	merged := r.mergeMap(place{schema: schemaOf(in.Desired), stored: stored}, in.Desired, in.Live)
	if in.Replace {
		merged = r.replacement(merged)
	}
	r.Object = restore(in.Ignored, nil, merged, in.Live).(map[string]any)
	r.drifted = diff.IndexBy(r.Drift, func(d plan.Drift) diff.Path { return d.Path })
	return r
}

// Edited reports whether the release has stored the object otherwise than it wants it now.
func (in Input) Edited() bool {
	return slices.ContainsFunc(in.Stored, func(stored map[string]any) bool { return !diff.Equal(stored, in.Desired) })
}

// A place is a position in an object, and what is known about it.
type place struct {
	path diff.Path
	// schema is nil where the Go types do not reach, as in custom resources.
	schema strategicpatch.LookupPatchMeta
	meta   strategicpatch.PatchMeta
	// stored holds the stored values at this position.
	stored []any
	// sometimesAbsent says that one of the stored revisions has nothing here.
	sometimesAbsent bool
}

func (p place) field(name string, want any) place {
	child := place{path: p.path.Child(name)}
	for _, parent := range p.stored {
		if value, _ := (diff.Step{Field: name}).In(parent); value != nil {
			child.stored = append(child.stored, value)
		}
	}
	child.sometimesAbsent = p.sometimesAbsent || len(child.stored) < len(p.stored)
	if p.schema == nil {
		return child
	}
	lookup := p.schema.LookupPatchMetadataForStruct
	if _, isList := want.([]any); isList {
		lookup = p.schema.LookupPatchMetadataForSlice
	}
	if schema, meta, err := lookup(name); err == nil {
		child.schema, child.meta = schema, meta
	}
	return child
}

func (p place) has(strategy string) bool {
	return slices.Contains(p.meta.GetPatchStrategies(), strategy)
}

// unchanged reports whether the release has always wanted this value here.
func (p place) unchanged(want any) bool {
	differs := func(stored any) bool { return !diff.Equal(stored, want) }
	return len(p.stored) > 0 && !p.sometimesAbsent && !slices.ContainsFunc(p.stored, differs)
}

func (r *Result) merge(at place, want, live any) any {
	if live == nil && at.unchanged(want) {
		r.Drift = append(r.Drift, plan.Drift{Path: at.path})
		at.stored = nil
	}
	switch want := want.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		return r.mergeMap(at, want, fields)
	case []any:
		if items, ok := live.([]any); ok && at.has("merge") {
			return r.mergeList(at, want, items)
		}
	}
	if live == nil || diff.Equal(want, live) {
		return want
	}
	manager := r.Manager(at.path)
	if r.yields(at, want, live, manager) {
		return live
	}
	wasStored := slices.ContainsFunc(at.stored, func(stored any) bool { return diff.Equal(stored, live) })
	if at.unchanged(want) || len(at.stored) > 0 && !wasStored && isForeign(manager) {
		r.noteDrift(at.path, manager)
	}
	return want
}

func (r *Result) noteDrift(path diff.Path, manager string) {
	if !isForeign(manager) {
		manager = ""
	}
	r.Drift = append(r.Drift, plan.Drift{Path: path, Manager: manager})
}

// sharedMaps hold other people's keys beside the release's, so dropping one from
// a chart removes only the chart's keys.
var sharedMaps = []string{"metadata", "labels", "annotations", "data", "binaryData"}

func (r *Result) mergeMap(at place, want, live map[string]any) map[string]any {
	merged := make(map[string]any, len(live))
	maps.Copy(merged, live)
	for _, stored := range at.stored {
		fields, _ := stored.(map[string]any)
		for name, value := range fields {
			if value == nil || want[name] != nil {
				continue
			}
			delete(merged, name)
			if shared, ok := live[name].(map[string]any); ok && slices.Contains(sharedMaps, name) {
				if rest := r.mergeMap(at.field(name, shared), nil, shared); len(rest) > 0 {
					merged[name] = rest
				}
			}
		}
	}
	for name, value := range want {
		if value != nil && !at.emptiedToNull(name, value, live) {
			merged[name] = r.merge(at.field(name, value), value, live[name])
		}
	}
	r.clearNulls(at, want, live, merged)
	at.dropStoredNulls(want, merged)
	r.dropConflicting(at, want, merged)
	r.dropMirrors(at, want, live, merged)
	// The fields of a union exclude each other, as a volume's sources do.
	if at.has("retainKeys") && !diff.Equal(merged, live) {
		maps.DeleteFunc(merged, func(name string, _ any) bool { return want[name] == nil })
	}
	return merged
}
