package merge

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func isForeign(manager string) bool { return manager != "" && manager != release.FieldManager }

var (
	// person matches the tools with which people edit objects by hand.
	person     = regexp.MustCompile(`(?i)^(kubectl|oc$|k9s|lens|node-fetch|dashboard|headlamp|mozilla|curl)`)
	autoscaler = regexp.MustCompile(`^kube-controller-manager$|autoscaler|keda`)
)

func isPerson(manager string) bool { return person.MatchString(manager) }

func isController(manager string) bool { return isForeign(manager) && !isPerson(manager) }

// ByHand reports whether a person last wrote a part of the live object.
func (in Input) ByHand(path diff.Path) bool { return isPerson(in.Manager(path)) }

// IsAutoscaler reports whether a field manager is one that scales workloads.
func IsAutoscaler(manager string) bool { return autoscaler.MatchString(manager) }

// Manager returns who last wrote a part of the live object, or "". Among
// several, a person goes before a controller, and a controller before Helm.
func (in Input) Manager(path diff.Path) string {
	entries, _ := diff.Fields("metadata", "managedFields").In(in.Live)
	list, _ := entries.([]any)
	var found string
	for _, item := range list {
		entry, _ := item.(map[string]any)
		fields, _ := entry["fieldsV1"].(map[string]any)
		manager, _ := entry["manager"].(string)
		if owns(fields, in.Live, path) && (!isForeign(found) || isPerson(manager)) {
			found = manager
		}
	}
	return found
}

// owns reports whether a set in the FieldsV1 format reaches path.
// fieldpath.Set would encode and parse all of it for each call, and needs more code to match items.
func owns(set map[string]any, live any, path diff.Path) bool {
	for _, step := range path {
		live, _ = step.In(live)
		member, found := set["f:"+step.Field]
		if step.IsItem {
			member, found = findItem(set, live)
		}
		set, _ = member.(map[string]any)
		if !found || len(set) == 0 {
			return found // An empty set owns a whole value.
		}
	}
	return true
}

func findItem(set map[string]any, item any) (member any, found bool) {
	if member, found := set[likelyName(set, item)]; found {
		return member, true
	}
	for name, member := range set {
		var key any
		isItem := len(name) > 2 && !strings.HasPrefix(name, "f:")
		if isItem && json.Unmarshal([]byte(name[2:]), &key) == nil && extends(item, key) {
			return member, true
		}
	}
	return nil, false
}

// likelyName spells an item's name in a set as that of another member is spelt, which spares
// reading all the names of a long list.
func likelyName(set map[string]any, item any) string {
	fields, _ := item.(map[string]any)
	for name := range set {
		var key map[string]any
		if text, isKey := strings.CutPrefix(name, "k:"); isKey && json.Unmarshal([]byte(text), &key) == nil {
			for field := range key {
				key[field] = fields[field]
			}
			spelt, _ := json.Marshal(key) // It came from JSON.
			return "k:" + string(spelt)
		}
	}
	return ""
}
