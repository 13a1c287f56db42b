package merge

import (
	"maps"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// yields reports whether a live value stays although the chart has another,
// because a controller is meant to fill it in.
func (r *Result) yields(at place, want, live any, manager string) bool {
	if !isForeign(manager) || isPerson(manager) {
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
		// A custom resource has no merge keys to keep an added item by.
		custom := schemaOf(r.Desired) == nil
		return at.unchanged(want) && (len(want) == 0 || custom && extends(live, want))
	default:
		return false
	}
}

// extends reports whether live is want with fields or items added.
func extends(live, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, ok := live.(map[string]any)
		for name, value := range want {
			ok = ok && (value == nil || extends(fields[name], value))
		}
		return ok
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
	default:
		return diff.Equal(live, want)
	}
}

// restoreIgnored returns merged with the ignored paths as they are in live.
func (r *Result) restoreIgnored(path diff.Path, merged, live any) any {
	if diff.AnyContains(r.Ignored, path) {
		return live
	}
	if !slices.ContainsFunc(r.Ignored, func(ignored diff.Path) bool { return ignored.Overlaps(path) }) {
		return merged
	}
	if items, isList := merged.([]any); isList {
		return r.restoreIgnoredItems(path, items, live)
	}
	fields, isMap := merged.(map[string]any)
	liveFields, _ := live.(map[string]any)
	if !isMap && (merged != nil || liveFields == nil) {
		return merged
	}
	restored := map[string]any{}
	maps.Copy(restored, fields)
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(fields)), maps.Keys(liveFields)) {
		restored[name] = r.restoreIgnored(path.Child(name), fields[name], liveFields[name])
		if restored[name] == nil {
			delete(restored, name)
		}
	}
	if !isMap && len(restored) == 0 { // The chart dropped it, and nothing in it is ignored.
		return nil
	}
	return restored
}

func (r *Result) restoreIgnoredItems(path diff.Path, merged []any, live any) []any {
	restored := make([]any, 0, len(merged))
	for i, step := range diff.Items(path, merged) {
		if counterpart, exists := step.In(live); exists {
			restored = append(restored, r.restoreIgnored(path.With(step), merged[i], counterpart))
		} else if !diff.AnyContains(r.Ignored, path.With(step)) {
			restored = append(restored, merged[i])
		}
	}
	liveItems, _ := live.([]any)
	for i, step := range diff.Items(path, liveItems) {
		if _, kept := step.In(merged); !kept && diff.AnyContains(r.Ignored, path.With(step)) {
			restored = append(restored, liveItems[i])
		}
	}
	return restored
}
