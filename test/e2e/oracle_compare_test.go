package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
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
	switch helm := helm.(type) {
	case map[string]any:
		if ours, isMap := ours.(map[string]any); isMap {
			keys := maps.Clone(helm)
			maps.Copy(keys, ours)
			for _, key := range slices.Sorted(maps.Keys(keys)) {
				found = append(found, differences(path+"."+key, fieldOf(helm, key), fieldOf(ours, key))...)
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

func fieldOf(fields map[string]any, key string) any {
	if value, found := fields[key]; found {
		return value
	}
	return absent{}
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
	text, _ := json.Marshal(value) // It was read from JSON.
	return string(text)
}
