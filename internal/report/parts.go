package report

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A part is a field, or one of the smaller changes that it is shown as. Its path is
// for reading only: it may name an item by a guess, or lie inside a string.
type part struct {
	diff.Change
	field *plan.Field
	// refined says that it is less than its field.
	refined bool
	// nesting counts the strings that it lies in.
	nesting int
	// hint describes the innermost item without a name, which is at hintDepth of the path.
	hint      string
	hintDepth int
	// remark is a note on the change itself.
	remark string
	// moves, if any, are the whole change: the path is that of their list.
	moves []move
	// alsoAt holds the items that have the same change as the path's first item.
	alsoAt []diff.Step
}

func wholePart(f *plan.Field) part { return part{Change: f.Change, field: f} }

func (p part) parent() diff.Path {
	if p.moves != nil {
		return p.Path
	}
	return p.Path[:max(0, len(p.Path)-1)]
}

func (p part) label() string {
	if len(p.Path) == 0 {
		return "-"
	}
	return stepLabel(p.Path[len(p.Path)-1])
}

// partsOf breaks up the fields that hold lists of maps.
func partsOf(fields []plan.Field) []part {
	var parts []part
	for _, f := range fields {
		parts = append(parts, wholePart(&f).refine()...)
	}
	return parts
}

// refine returns the smallest changes that make up a part, or else the part itself.
func (p part) refine() []part {
	var parts []part
	if p.Op == diff.OpChange {
		parts = slices.Concat(p.fieldParts(), p.itemParts())
	}
	if len(parts) == 0 {
		return []part{p}
	}
	return parts
}

func (p part) child(step diff.Step, op diff.Op, from, to any) part {
	p.Change, p.refined = diff.Change{Path: p.Path.With(step), Op: op, From: from, To: to}, true
	return p
}

// fieldParts compares two maps. Their own fields come first, to share one heading.
func (p part) fieldParts() []part {
	from, wasMap := p.From.(map[string]any)
	to, isMap := p.To.(map[string]any)
	if !wasMap || !isMap {
		return nil
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(from)), maps.Keys(to))
	slices.Sort(keys)
	var own, deeper []part
	for _, key := range slices.Compact(keys) {
		before, had := from[key]
		after, has := to[key]
		op := diff.OpChange
		switch {
		case !had:
			op = diff.OpAdd
		case !has:
			op = diff.OpRemove
		case diff.Equal(before, after):
			continue
		}
		for _, child := range p.child(diff.Step{Field: key}, op, before, after).refine() {
			if len(child.parent()) == len(p.Path) {
				own = append(own, child)
			} else {
				deeper = append(deeper, child)
			}
		}
	}
	return append(own, deeper...)
}

// itemParts compares two lists of maps: the items that go, come and move, and then
// what changes in the others.
func (p part) itemParts() []part {
	from, _ := p.From.([]any)
	to, _ := p.To.([]any)
	if len(from) == 0 || len(to) == 0 {
		return nil
	}
	pairs, ok := diff.Align(p.Path, from, to)
	if !ok {
		return nil
	}
	steps := diff.NamedItems(to)
	var removed, added, changed []part
	var moves []move
	for _, pair := range pairs {
		switch {
		case pair.To == diff.Absent:
			item := p.child(diff.Step{IsItem: true, Index: pair.From}, diff.OpRemove, from[pair.From], nil)
			item.remark = "was item " + strconv.Itoa(pair.From)
			removed = append(removed, item)
		case pair.From == diff.Absent:
			item := p.child(diff.Step{IsItem: true, Index: pair.To}, diff.OpAdd, nil, to[pair.To])
			item.remark = "item " + strconv.Itoa(pair.To)
			added = append(added, item)
		case !diff.Equal(from[pair.From], to[pair.To]):
			item := p.child(steps[pair.To], diff.OpChange, from[pair.From], to[pair.To])
			if steps[pair.To].Key == "" && (len(to) > 1 || p.nesting == 0) {
				item.hint, item.hintDepth = describeItem(item.From, item.To), len(p.Path)
			}
			changed = append(changed, item.refine()...)
		}
		if pair.Moved {
			moves = append(moves, move{pair, steps[pair.To], to[pair.To]})
		}
	}
	if moves != nil {
		p.moves = moves
		added = append(added, p)
	}
	return slices.Concat(removed, added, changed)
}

// parentText spells the path that a part stands under.
func (p part) parentText() string {
	parent := p.parent()
	text := parent.String()
	if p.alsoAt != nil {
		first := firstItem(parent)
		rest := text[len(parent[:first+1].String()):]
		text = parent[:first].String() + "[" + itemsText(slices.Concat(parent[first:first+1], p.alsoAt)) + "]" + rest
	}
	return strings.ReplaceAll(text, `\.`, ".")
}

func firstItem(path diff.Path) int {
	return slices.IndexFunc(path, func(step diff.Step) bool { return step.IsItem })
}
