package engine

import (
	"maps"
)

func itemsOf(list map[string]any) []map[string]any {
	items, _ := list["items"].([]any)
	objects := make([]map[string]any, len(items))
	for i, item := range items {
		objects[i], _ = item.(map[string]any)
	}
	return objects
}

// withoutItems filters a list, and returns anything else as it is.
func withoutItems(list map[string]any, drop func(item map[string]any) bool) map[string]any {
	if _, isList := list["items"]; !isList {
		return list
	}
	kept := []any{}
	for _, item := range itemsOf(list) {
		if !drop(item) {
			kept = append(kept, item)
		}
	}
	list = maps.Clone(list)
	list["items"] = kept
	return list
}
