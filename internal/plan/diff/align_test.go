package diff_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

func itemsOf(t *testing.T, text string) (items []any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &items); err != nil {
		t.Fatal(err)
	}
	return items
}

func TestAlign(t *testing.T) {
	const (
		pods    = `{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}`
		podsNow = `{"apiGroups": [""], "resources": ["pods"], "verbs": ["get", "list"]}`
		nodes   = `{"apiGroups": [""], "resources": ["nodes"], "verbs": ["get"]}`
		jobs    = `{"apiGroups": ["batch"], "resources": ["jobs"], "verbs": ["get"]}`
	)
	tests := []struct{ name, from, to, want string }{
		{"the likest wins over the nearest", pods + "," + jobs, nodes + "," + podsNow + "," + jobs, "-1>0 0>1 1>2"},
		{"one shared field of three is too few", pods + "," + nodes, jobs + "," + nodes, "-1>0 1>1 0>-1"},
		{"half is enough", `{"a": 1, "b": [1, 2, 3]}, {}`, `{"a": 2, "b": [1, 2, 3]}, {}`, "0>0 1>1"},
		{"the fewest items move", pods + "," + nodes + "," + jobs, jobs + "," + pods + "," + nodes, "2>0! 0>1 1>2"},
		{"equal items keep their order", pods + "," + jobs + "," + pods, jobs + "," + pods, "1>0 2>1 0>-1"},
		{
			"a name wins over likeness", `{"alert": "A", "x": 1, "y": 1}, {"alert": "B", "x": 2, "y": 2}`,
			`{"alert": "A", "x": 2, "y": 2}`, "0>0 1>-1",
		},
		{"another key is another item", `{"name": "A", "x": 1, "y": 1}`, `{"name": "B", "x": 1, "y": 1}`, "-1>0 0>-1"},
		{"an only item stays that", `{"role": "pod"}`, `{"role": "node"}`, "0>0"},
		{"texts are alike by their words", `{"q": "sum(up) by (job)"}, {}`, `{}, {"q": "max(up) by (job)"}`, "1>0 0>1!"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			pairs, _ := diff.Align(nil, itemsOf(t, "["+tt.from+"]"), itemsOf(t, "["+tt.to+"]"))
			var got []string
			for _, pair := range pairs {
				got = append(got, fmt.Sprintf("%d>%d%s", pair.From, pair.To, map[bool]string{true: "!"}[pair.Moved]))
			}
			if strings.Join(got, " ") != tt.want {
				t.Errorf("got %v, want %s", got, tt.want)
			}
		})
	}
}

func TestAlignBoundsOnlyTheSearchForLikeness(t *testing.T) {
	list := func(length int, version string) (items []any) {
		for i := range length {
			items = append(items, map[string]any{"id": int64(i), "version": version})
		}
		return items
	}
	const most = diff.MaxUnmatched
	for _, tt := range []struct {
		from, to []any
		want     bool
	}{
		{list(most, "a"), list(most, "b"), true},
		{list(most+1, "a"), list(most+1, "b"), false},
		{list(10*most, "a"), list(20*most, "a"), true},
		{[]any{"a"}, []any{"b"}, false},
	} {
		if _, ok := diff.Align(nil, tt.from, tt.to); ok != tt.want {
			t.Errorf("%d and %d items: ok is %v", len(tt.from), len(tt.to), ok)
		}
	}
}

// smallItems draws from so few items that equal and like ones are common.
func smallItems(depth int) *rapid.Generator[[]any] {
	value := rapid.SampledFrom([]any{"a", "b", "c", nil, []any{"a"}})
	if depth > 0 {
		value = rapid.OneOf(value, smallItems(depth-1).AsAny())
	}
	item := rapid.MapOfN(rapid.SampledFrom([]string{"name", "alert", "x"}), value, 1, 3)
	return rapid.SliceOfN(item.AsAny(), 0, 4)
}

func TestAlignAccountsForEveryItemAndTheirOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from, to := smallItems(0).Draw(t, "from"), smallItems(0).Draw(t, "to")
		pairs, _ := diff.Align(nil, from, to)
		var olds, news, staying []int
		for _, pair := range pairs {
			if pair.From != diff.Absent {
				olds = append(olds, pair.From)
			}
			if pair.To != diff.Absent {
				news = append(news, pair.To)
			}
			if pair.From != diff.Absent && pair.To != diff.Absent && !pair.Moved {
				staying = append(staying, pair.From)
			}
		}
		slices.Sort(olds)
		indexes := []int{0, 1, 2, 3}
		if !slices.Equal(olds, indexes[:len(from)]) || !slices.Equal(news, indexes[:len(to)]) || !slices.IsSorted(staying) {
			t.Fatalf("got %v", pairs)
		}
	})
}

func TestPatchUndoesTrees(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := map[string]any{"list": smallItems(1).Draw(t, "from")}
		to := map[string]any{"list": smallItems(1).Draw(t, "to")}
		before, changes := diff.Clone(from), diff.Trees(from, to)
		if got, ok := diff.Patch(nil, from, changes); !ok || !diff.Equal(got, to) || !diff.Equal(from, before) {
			t.Fatalf("got %v, %v", got, ok)
		}
		if _, ok := diff.Patch(nil, to, changes); ok && len(changes) > 0 {
			t.Fatal("the changes fit a tree that has them already")
		}
	})
}
