package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// oracleFacts is a tree of JSON. The test compares it without the plugin's own differ.
type oracleFacts = map[string]any

// absent stands for a field that is not there, which is not the same as null.
type absent struct{}

// An oracleDifference is a place where we are not as Helm is.
type oracleDifference struct {
	path       string
	helm, ours any
}

func differences(path string, helm, ours any) (found []oracleDifference) {
	helm, ours = emptyIfAbsent(helm, ours), emptyIfAbsent(ours, helm)
	switch helm := helm.(type) {
	case map[string]any:
		if ours, isMap := ours.(map[string]any); isMap {
			keys := maps.Clone(helm)
			maps.Copy(keys, ours)
			for _, key := range slices.Sorted(maps.Keys(keys)) {
				below := strings.TrimPrefix(path+"."+key, ".")
				found = append(found, differences(below, fieldOf(helm, key), fieldOf(ours, key))...)
			}
			return found
		}
	case []any:
		if ours, isList := ours.([]any); isList && len(ours) == len(helm) {
			for i := range helm {
				found = append(found, differences(fmt.Sprintf("%s[%d]", path, i), helm[i], ours[i])...)
			}
			return found
		}
	}
	if reflect.DeepEqual(helm, ours) {
		return nil
	}
	return []oracleDifference{{path, helm, ours}}
}

// emptyIfAbsent lets a map that only one side has differ key by key. A whole object does not.
func emptyIfAbsent(value, other any) any {
	if fields, _ := other.(map[string]any); value == (absent{}) && len(fields) > 0 && fields["kind"] == nil {
		return map[string]any{}
	}
	return value
}

func fieldOf(parent any, key string) any {
	fields, _ := parent.(map[string]any)
	if value, found := fields[key]; found {
		return value
	}
	return absent{}
}

// inside returns the differences between two texts that are manifests, or maps in YAML.
// The charts print their values, so a difference of values shows as one of texts.
func (d oracleDifference) inside() []oracleDifference {
	helm, ours := structureOf(d.helm), structureOf(d.ours)
	if helm == nil || ours == nil {
		return nil
	}
	return differences(d.path, helm, ours)
}

func structureOf(value any) any {
	text, _ := value.(string)
	var documents []any
	for document := range strings.SplitSeq(text, "\n---\n") {
		documents = append(documents, document)
	}
	if len(documents) > 1 {
		return documents
	}
	var fields map[string]any
	if yaml.Unmarshal([]byte(text), &fields) != nil || fields == nil {
		return nil
	}
	return fields
}

// flatten adds each scalar of a tree to the map, under the path that a difference there has.
func flatten(into map[string]any, path string, tree any) {
	switch tree := tree.(type) {
	case map[string]any:
		for key, child := range tree {
			flatten(into, path+"."+key, child)
		}
	case []any:
		for i, child := range tree {
			flatten(into, fmt.Sprintf("%s[%d]", path, i), child)
		}
	default:
		into[path] = tree
	}
}

// String shows two texts from shortly before they part.
func (d oracleDifference) String() string {
	const before, shown = 100, 400
	helm, ours := spell(d.helm), spell(d.ours)
	same := 0
	for same < min(len(helm), len(ours)) && helm[same] == ours[same] {
		same++
	}
	from := max(0, same-before)
	excerpt := func(text string) string { return strings.ToValidUTF8(text[from:min(len(text), from+shown)], "") }
	return fmt.Sprintf("%s\n  Helm: %s\n  ours: %s", d.path, excerpt(helm), excerpt(ours))
}

func spell(value any) string {
	if value == (absent{}) {
		return "nothing"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was read from JSON.
	return strings.TrimSuffix(text.String(), "\n")
}
