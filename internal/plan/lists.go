package plan

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

// A List is a list without a key, as it was before its fields changed. Those fields
// address its items by index, which tells neither what an item is nor that it moved.
type List struct {
	Path  diff.Path
	Items []any
	// Fields counts those that lie in it.
	Fields int
}

// attachLists gives fields their outermost list without a key. One that holds anything
// secret or generated is left out, since items that look alike once masked may differ.
func (b *builder) attachLists(o *ObjectFacts, fields []Field, rules mask.Rules, generated diff.Index[diff.Change]) {
	before := o.Live
	if before == nil {
		before = o.Stored
	}
	for len(fields) > 0 {
		path, inList := unkeyedList(fields[0].Path)
		n := 1
		for inList && n < len(fields) && path.Contains(fields[n].Path) {
			n++
		}
		within := fields[:n]
		fields = fields[n:]
		isMasked := func(f Field) bool { return f.Sensitive || f.Generated }
		if !inList || generated.Overlaps(path) || slices.ContainsFunc(within, isMasked) {
			continue
		}
		found, _ := path.In(before)
		masked, sensitive := b.secrets.Change(diff.Change{Path: path, Op: diff.OpRemove, From: found}, rules)
		if items, ok := masked.From.([]any); ok && !sensitive {
			list := &List{Path: path, Items: items, Fields: n}
			for i := range within {
				within[i].List = list
			}
		}
	}
}

// unkeyedList returns the path of the outermost list whose item path addresses by index.
func unkeyedList(path diff.Path) (list diff.Path, found bool) {
	depth := slices.IndexFunc(path, func(step diff.Step) bool { return step.IsItem && step.Key == "" })
	return path[:max(depth, 0)], depth >= 0
}
