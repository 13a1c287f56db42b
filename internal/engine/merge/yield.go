package merge

import (
	"reflect"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// yields reports whether a live value stays although the chart has another,
// because a controller is meant to fill it in.
func (r *Result) yields(at place, want, live any, manager string) bool {
	if !isController(manager) {
		return false
	}
	switch want := want.(type) {
	case string:
		const longestPlaceholder = 20 // Charts write Cg==, an encoded newline.
		if at.path.LastField() == "caBundle" && (at.unchanged(want) || len(want) < longestPlaceholder) {
			return true
		}
		return want == "" && at.unchanged(want)
	case []any:
		if at.path.Is(diff.Fields("rules")) && r.Desired["aggregationRule"] != nil {
			return true
		}
		// The list has no merge key to keep an added item by.
		return at.unchanged(want) && extends(live, want)
	default:
		return false
	}
}

// extends reports whether live is want with fields or items added. It may lack the
// empty values, which the server and controllers leave out.
func extends(live, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		for name, value := range want {
			if !extends(fields[name], value) {
				return false
			}
		}
		return fields != nil || live == nil
	case []any:
		items, _ := live.([]any)
		for _, wanted := range want {
			i := slices.IndexFunc(items, func(item any) bool { return extends(item, wanted) })
			if i < 0 {
				return false
			}
			items = items[i+1:]
		}
		return true
	case nil:
		return true
	default:
		return diff.Equal(live, want) || live == nil && reflect.ValueOf(want).IsZero()
	}
}
