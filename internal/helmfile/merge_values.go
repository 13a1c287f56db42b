package helmfile

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A valuesMerge is one of helmfile's ways to lay state values over others. Each merges maps.
type valuesMerge int

const (
	// whole replaces all else, with a null too. It is for the entries of one list.
	whole valuesMerge = iota
	// sparse lets a null change nothing, and so merges a list that has one by index.
	sparse
	// byIndex merges every list so.
	byIndex
)

// merge returns a new tree.
func (how valuesMerge) merge(below, above map[string]any) map[string]any {
	return how.over(diff.Clone(below), diff.Clone(above)).(map[string]any)
}

// over may change what is below.
func (how valuesMerge) over(below, above any) any {
	switch above := above.(type) {
	case nil:
		if how != whole {
			return below
		}
	case map[string]any:
		if fields, isMap := below.(map[string]any); isMap {
			for key, value := range above {
				fields[key] = how.over(fields[key], value)
			}
			return fields
		}
	case []any:
		hasNull := slices.ContainsFunc(above, func(item any) bool { return item == nil })
		if items, isList := below.([]any); isList && (how == byIndex || how == sparse && hasNull) {
			items = append(items, make([]any, max(len(above)-len(items), 0))...)
			for i, item := range above {
				items[i] = how.over(items[i], item)
			}
			return items
		}
	}
	return above
}
