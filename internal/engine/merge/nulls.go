package merge

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// clearNulls removes the fields that the chart's nulls are meant to clear.
//
// Most nulls are what a template left of an empty value, and their fields hold the
// server's defaults or what others set. So a null is never a reason to write: it
// acts when it is new, or along with another change.
func (r *Result) clearNulls(at place, want, live, merged map[string]any) {
	for name, value := range want {
		if value == nil && merged[name] != nil && r.clears(at, name, want, live) {
			delete(merged, name)
		}
	}
}

func (r *Result) clears(at place, name string, want, live map[string]any) bool {
	path := at.path.Child(name)
	manager := r.Manager(path)
	switch {
	case diff.AnyContains(r.assigned(), path):
		return false
	case at.introduces(name):
		return true
	// In a map of strings, the server stores the null itself as an empty one.
	case live[name] == "", isController(manager), slices.Contains(sharedMaps, name):
		return false
	default:
		return isPerson(manager) && r.Edited() || r.switches(at, want, live)
	}
}

// introduces reports whether a stored revision does not mention the field.
func (p place) introduces(name string) bool {
	return p.sometimesAbsent || slices.ContainsFunc(p.stored, func(parent any) bool {
		_, mentioned := diff.Step{Field: name}.In(parent)
		return !mentioned
	})
}

// switches reports whether a scalar of the map changes. The defaults beside it may
// depend on it, as a strategy's rollingUpdate does on its type.
func (r *Result) switches(at place, want, live map[string]any) bool {
	for name, value := range want {
		switch value.(type) {
		case nil, map[string]any, []any:
		default:
			if !diff.Equal(value, live[name]) && r.means(at, name, value) {
				return true
			}
		}
	}
	return false
}

// dropStoredNulls removes what the server made of the nulls that the chart no longer has.
// In a map of strings that is an empty one, and in one of quantities a zero.
func (p place) dropStoredNulls(want, merged map[string]any) {
	for _, stored := range p.stored {
		fields, _ := stored.(map[string]any)
		for name, value := range fields {
			_, mentioned := want[name]
			if live := merged[name]; value == nil && !mentioned && (live == nil || live == "" || live == "0") {
				delete(merged, name)
			}
		}
	}
}

// emptiedToNull reports whether a live null stands for a map that the chart leaves empty.
// A server-side apply leaves one where it removes a map's last field.
func (p place) emptiedToNull(name string, want any, live map[string]any) bool {
	fields, isMap := want.(map[string]any)
	if held, present := live[name]; !isMap || !present || held != nil {
		return false
	}
	for _, value := range fields {
		if value != nil {
			return false
		}
	}
	return p.field(name, want).unchanged(want)
}
