package merge

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// restore returns merged, which stands at path, with the kept paths as they are in live.
func restore(kept []diff.Path, path diff.Path, merged, live any) any {
	if diff.AnyContains(kept, path) {
		return live
	}
	if !slices.ContainsFunc(kept, func(p diff.Path) bool { return p.Overlaps(path) }) {
		return merged
	}
	if items, isList := merged.([]any); isList {
		return restoreItems(kept, path, items, live)
	}
	if _, isList := live.([]any); isList && merged == nil { // The chart dropped the whole list.
		if items := restoreItems(kept, path, nil, live); len(items) > 0 {
			return items
		}
	}
	fields, isMap := merged.(map[string]any)
	liveFields, _ := live.(map[string]any)
	if !isMap && (merged != nil || liveFields == nil) {
		return merged
	}
	restored := map[string]any{}
	maps.Copy(restored, fields)
	for name := range sets.KeySet(fields).Union(sets.KeySet(liveFields)) {
		restored[name] = restore(kept, path.Child(name), fields[name], liveFields[name])
		if restored[name] == nil {
			delete(restored, name)
		}
	}
	if !isMap && len(restored) == 0 { // The chart dropped it, and nothing in it is kept.
		return nil
	}
	return restored
}

func restoreItems(kept []diff.Path, path diff.Path, merged []any, live any) []any {
	restored := make([]any, 0, len(merged))
	for i, step := range diff.Items(path, merged) {
		if counterpart, exists := step.In(live); exists {
			restored = append(restored, restore(kept, path.With(step), merged[i], counterpart))
		} else if !diff.AnyContains(kept, path.With(step)) {
			restored = append(restored, merged[i])
		}
	}
	liveItems, _ := live.([]any)
	for i, step := range diff.Items(path, liveItems) {
		if _, present := step.In(merged); !present && diff.AnyContains(kept, path.With(step)) {
			restored = append(restored, liveItems[i])
		}
	}
	return restored
}
