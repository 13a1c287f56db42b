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
		if slices.Contains(liveIDs, id) || at.path.LastField() != "ports" {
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
	for i, id := range wantIDs {
		step := wantSteps[i]
		var counterpart any
		if n := slices.Index(liveIDs, id); n >= 0 {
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

	next := 0
	for n, id := range liveIDs {
		if i := slices.Index(wantIDs, id); i >= 0 {
			next = i + 1
		} else if stored[id] == nil {
			// Occurrences are counted in order, so ours must stay the first.
			for i, wanted := range wantIDs {
				if wanted.key == id.key {
					next = max(next, i+1)
				}
			}
			merged = slices.Insert(merged, next, live[n])
			wantIDs = slices.Insert(wantIDs, next, id)
			next++
		}
	}
	return merged
}
