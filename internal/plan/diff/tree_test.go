package diff_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

type tree = map[string]any

func decode(t *testing.T, text string) tree {
	t.Helper()
	var decoded tree
	if err := yaml.Unmarshal([]byte(text), &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

func TestTrees(t *testing.T) {
	tests := []struct {
		name, from, to string
		want           []string
	}{
		{"sorted fields", "{c: 1, b: 1}", "{c: 2, a: 1}", []string{"add a", "remove b", "change c"}},
		{"a dotted key", "{a.b: 1}", "{a.b: 2}", []string{`change a\.b`}},
		{"a type", "{a: 1}", "{a: '1'}", []string{"change a"}},
		{"a null", "{}", "{a: null}", []string{"add a"}},
		{
			"items by name", "l: [{name: a}, {name: b, v: 1}]", "l: [{name: c}, {name: b, v: 2}]",
			[]string{"add l[name=c]", "change l[name=b].v", "remove l[name=a]"},
		},
		{
			"mounts by path",
			"volumeMounts: [{name: a, mountPath: /x}]", "volumeMounts: [{name: b, mountPath: /x}]",
			[]string{"change volumeMounts[mountPath=/x].name"},
		},
		{"ports by number", "ports: [{port: 80}]", "ports: [{port: 80, v: 1}]", []string{"add ports[port=80].v"}},
		{
			"repeated names", "l: [{name: a}, {name: a, v: 1}]", "l: [{name: a}, {name: a, v: 2}]",
			[]string{"change l[1].v"},
		},
		{"reordered items", "env: [{name: a}, {name: b}]", "env: [{name: b}, {name: a}]", []string{"change env"}},
		{"reordered scalars", "args: [a, b]", "args: [b, a]", []string{"change args"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var got []string
			for _, change := range diff.Trees(decode(t, tt.from), decode(t, tt.to)) {
				got = append(got, fmt.Sprint(change.Op, " ", change.Path))
			}
			if d := cmp.Diff(tt.want, got); d != "" {
				t.Errorf("(-want +got):\n%s", d)
			}
		})
	}
}

func TestNumbersAreEqualWhateverTheirType(t *testing.T) {
	if got := diff.Trees(tree{"a": int64(2), "b": 3.0}, tree{"a": 2.0, "b": int64(3)}); got != nil {
		t.Errorf("got %v", got)
	}
}

// trees draws from few keys and values, so that two of them have much in common.
func trees(depth int) *rapid.Generator[tree] {
	return rapid.Custom(func(t *rapid.T) tree {
		drawn := tree{"v": rapid.SampledFrom([]any{nil, true, "x", int64(1), 1.5, []any{"x", "y"}}).Draw(t, "scalar")}
		if depth == 0 {
			return drawn
		}
		if rapid.Bool().Draw(t, "has a map") {
			drawn["a.b"] = trees(depth-1).Draw(t, "map")
		}
		items := []any{}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 0, 3).Draw(t, "names") {
			item := trees(depth-1).Draw(t, "item")
			item["name"] = name
			items = append(items, item)
		}
		drawn["list"] = items
		return drawn
	})
}

// apply makes one change. The items that a list loses must go before any is added.
func apply(node any, path diff.Path, change diff.Change) any {
	if len(path) == 0 {
		return change.To
	}
	step := path[0]
	child, _ := step.In(node)
	removes := len(path) == 1 && change.Op == diff.OpRemove
	if fields, isMap := node.(tree); isMap {
		fields = maps.Clone(fields)
		fields[step.Field] = apply(child, path[1:], change)
		if removes {
			delete(fields, step.Field)
		}
		return fields
	}
	items := slices.Clone(node.([]any))
	i := step.Index
	if step.Key != "" {
		i = slices.IndexFunc(items, func(item any) bool { return item.(tree)[step.Key] == step.Name })
	}
	switch {
	case removes:
		return slices.Delete(items, i, i+1)
	case i < 0:
		return slices.Insert(items, step.Index, change.To)
	}
	items[i] = apply(child, path[1:], change)
	return items
}

func TestApplyingChangesGivesTheOtherTree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from, to := trees(2).Draw(t, "from"), trees(2).Draw(t, "to")
		changes := diff.Trees(from, to)
		got := any(from)
		for _, removals := range []bool{true, false} {
			for _, change := range changes {
				if (change.Op == diff.OpRemove) == removals {
					got = apply(got, change.Path, change)
				}
			}
		}
		if d := cmp.Diff(any(to), got); d != "" {
			t.Fatalf("(-want +got):\n%s", d)
		}
	})
}

func TestWalkedPathsLeadBackToTheirScalars(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		root := trees(2).Draw(t, "tree")
		diff.Walk(nil, root, func(path diff.Path, scalar any) {
			parsed, err := diff.ParsePath(path.String())
			if got, found := parsed.In(root); err != nil || !found || got != scalar {
				t.Fatalf("%s leads to %v (%v), want %v", path, got, err, scalar)
			}
		})
	})
}

func TestRewriteLeavesTheOriginal(t *testing.T) {
	const text = "{a: 1, l: [{name: web}]}"
	original := decode(t, text)
	got := diff.Rewrite(nil, original, func(path diff.Path, _ any) any { return path.String() })
	want := any(decode(t, "{a: a, l: [{name: 'l[name=web].name'}]}"))
	if d := cmp.Diff(want, got) + cmp.Diff(decode(t, text), original); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestDropNullsKeepsNullItems(t *testing.T) {
	got := decode(t, "{a: null, l: [null, {b: null}]}")
	diff.DropNulls(got)
	if d := cmp.Diff(decode(t, "l: [null, {}]"), got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}
