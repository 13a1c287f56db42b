package merge

import (
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// An itemID tells a list's items apart: by merge key, and then by occurrence.
type itemID struct {
	key        string
	occurrence int
}

func itemIDs(items []any, mergeKey string) []itemID {
	ids := make([]itemID, len(items))
	seen := map[string]int{}
	for i, item := range items {
		key := fmt.Sprint(item)
		if fields, isMap := item.(map[string]any); isMap {
			key = fmt.Sprint(fields[mergeKey])
			if protocol, _ := fields["protocol"].(string); protocol != "TCP" {
				key += protocol
			}
		}
		ids[i] = itemID{key, seen[key]}
		seen[key]++
	}
	return ids
}

// mergeList puts the wanted items in their order, and keeps each item that
// someone else added behind the one that it followed.
func (r *Result) mergeList(at place, want, live []any) []any {
	mergeKey := at.meta.GetPatchMergeKey()
	wantIDs, liveIDs := itemIDs(want, mergeKey), itemIDs(live, mergeKey)
	stored := map[itemID][]any{}
	for _, list := range at.stored {
		items, _ := list.([]any)
		for i, id := range itemIDs(items, mergeKey) {
			stored[id] = append(stored[id], items[i])
		}
	}

	// A port whose number was edited is still the port of that name.
	for i, id := range wantIDs {
		if at.path.LastField() != "ports" || slices.Contains(liveIDs, id) {
			continue
		}
		name, _ := diff.Fields("name").In(want[i])
		identifiable := name != nil || len(live) == 1 && len(want) == 1
		for n, item := range live {
			liveName, _ := diff.Fields("name").In(item)
			if identifiable && liveName == name && stored[liveIDs[n]] == nil && !slices.Contains(wantIDs, liveIDs[n]) {
				liveIDs[n] = id
				if stored[id] != nil {
					r.noteDrift(at.path, r.Manager(at.path))
				}
				break
			}
		}
	}

	merged := make([]any, len(want))
	wantSteps, liveSteps := diff.Items(at.path, want), diff.Items(at.path, live)
	var livePositions []int
	inLive := positions(liveIDs)
	for i, id := range wantIDs {
		step := wantSteps[i]
		var counterpart any
		if n, isLive := inLive[id]; isLive {
			step = liveSteps[n]
			counterpart = live[n]
			livePositions = append(livePositions, n)
		}
		item := at
		item.path = at.path.With(step)
		item.stored = stored[id]
		item.sometimesAbsent = at.sometimesAbsent || len(stored[id]) < len(at.stored)
		merged[i] = r.merge(item, want[i], counterpart)
	}
	if !slices.IsSorted(livePositions) && at.unchanged(want) {
		r.noteDrift(at.path, r.Manager(at.path))
	}

	// behind holds the foreign items that follow each wanted one, and at -1 those before all.
	behind, inWant, last := map[int][]any{}, positions(wantIDs), map[string]int{}
	for i, id := range wantIDs {
		last[id.key] = i
	}
	previous := -1
	for n, id := range liveIDs {
		if i, wanted := inWant[id]; wanted {
			previous = i
		} else if stored[id] == nil {
			if i, shared := last[id.key]; shared { // Occurrences are counted in order, so ours must stay the first.
				previous = max(previous, i)
			}
			behind[previous], last[id.key] = append(behind[previous], live[n]), previous
		}
	}
	all := append(make([]any, 0, len(live)), behind[-1]...)
	for i, item := range merged {
		all = append(append(all, item), behind[i]...)
	}
	return all
}

func positions(ids []itemID) map[itemID]int {
	found := make(map[itemID]int, len(ids))
	for i, id := range ids {
		found[id] = i
	}
	return found
}
