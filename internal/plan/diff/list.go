package diff

import (
	"fmt"
	"slices"
)

// listKeys names what identifies the items of Kubernetes' lists, by the name
// of the list. Any other list is keyed by name, or not at all.
var listKeys = map[string][]string{
	"volumeMounts":              {"mountPath"},
	"volumeDevices":             {"devicePath"},
	"ports":                     {"name", "containerPort", "port"},
	"hostAliases":               {"ip"},
	"topologySpreadConstraints": {"topologyKey"},
}

// Items returns the step to each item of the list at path.
func Items(path Path, items []any) []Step {
	return itemSteps(items, listKey(path, items))
}

func itemSteps(items []any, key string) []Step {
	steps := make([]Step, len(items))
	nameField := key
	if key == "" {
		nameField = "name"
	}
	for i, item := range items {
		steps[i] = Step{IsItem: true, Index: i, Key: key, Name: scalarField(item, nameField)}
	}
	return steps
}

// listKey returns the field that is present and unique in each of the lists.
func listKey(path Path, lists ...[]any) string {
	candidates, known := listKeys[path.LastField()]
	if !known {
		candidates = []string{"name"}
	}
	for _, key := range candidates {
		if !slices.ContainsFunc(lists, func(items []any) bool { return !identifies(key, items) }) {
			return key
		}
	}
	return ""
}

func identifies(key string, items []any) bool {
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		name := scalarField(item, key)
		if name == "" || seen[name] {
			return false
		}
		seen[name] = true
	}
	return true
}

func scalarField(item any, key string) string {
	fields, _ := item.(map[string]any)
	switch value := fields[key].(type) {
	case string:
		return value
	case int64, float64:
		return fmt.Sprint(value)
	default:
		return ""
	}
}

func compareLists(path Path, from, to []any) []Change {
	whole := []Change{{Path: path, Op: OpChange, From: from, To: to}}
	if key := listKey(path, from, to); key != "" {
		changes, reordered := compareKeyed(path, key, from, to)
		if reordered { // The order of env and initContainers has meaning.
			return whole
		}
		return changes
	}
	if len(from) != len(to) || !allMaps(from) || !allMaps(to) {
		return whole
	}
	var changes []Change
	for i, step := range itemSteps(to, "") {
		changes = append(changes, compare(path.With(step), from[i], to[i])...)
	}
	return changes
}

func compareKeyed(path Path, key string, from, to []any) (changes []Change, reordered bool) {
	fromSteps := itemSteps(from, key)
	unmatched := make(map[string]int, len(from))
	for i, step := range fromSteps {
		unmatched[step.Name] = i
	}
	previous := -1
	for i, step := range itemSteps(to, key) {
		was, existed := unmatched[step.Name]
		switch {
		case !existed:
			changes = append(changes, Change{Path: path.With(step), Op: OpAdd, To: to[i]})
		case was < previous:
			return nil, true
		default:
			changes = append(changes, compare(path.With(step), from[was], to[i])...)
			previous = was
			delete(unmatched, step.Name)
		}
	}
	for i, step := range fromSteps {
		if _, gone := unmatched[step.Name]; gone {
			changes = append(changes, Change{Path: path.With(step), Op: OpRemove, From: from[i]})
		}
	}
	return changes, false
}

func allMaps(items []any) bool {
	return !slices.ContainsFunc(items, func(item any) bool {
		_, isMap := item.(map[string]any)
		return !isMap
	})
}
