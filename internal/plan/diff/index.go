package diff

import "slices"

// An Index finds items by their paths, without looking at the others.
// The items' paths may be patterns. Its zero value is empty.
type Index[T any] struct {
	items []T
	root  *node
}

// A Set is an index of the paths themselves.
type Set = Index[Path]

// SetOf returns the set of all the paths.
func SetOf(paths ...[]Path) Set {
	return IndexBy(slices.Concat(paths...), func(p Path) Path { return p })
}

// IndexChanges returns an index of changes.
func IndexChanges(changes []Change) Index[Change] {
	return IndexBy(changes, func(c Change) Path { return c.Path })
}

// IndexBy returns an index of items.
func IndexBy[T any](items []T, pathOf func(T) Path) Index[T] {
	x := Index[T]{items, &node{}}
	for i, item := range items {
		at := x.root
		for _, step := range pathOf(item) {
			at = at.child(step)
		}
		at.ends = append(at.ends, i)
	}
	return x
}

// Contains reports whether an item is at or above a path.
func (x Index[T]) Contains(path Path) bool { return len(x.find(path, false)) > 0 }

// Overlaps reports whether an item is at, above or below a path.
func (x Index[T]) Overlaps(path Path) bool { return len(x.items) > 0 && x.root.reaches(path) }

// Containing returns the items at or above a path, in their order.
func (x Index[T]) Containing(path Path) []T { return x.pick(x.find(path, false)) }

// Overlapping returns the items at, above or below a path, in their order.
func (x Index[T]) Overlapping(path Path) []T { return x.pick(x.find(path, true)) }

func (x Index[T]) find(path Path, below bool) []int {
	if len(x.items) == 0 {
		return nil
	}
	return x.root.appendEnds(nil, path, below)
}

func (x Index[T]) pick(positions []int) []T {
	slices.Sort(positions)
	var items []T
	for _, i := range positions {
		items = append(items, x.items[i])
	}
	return items
}

// A node is a step that some paths share.
type node struct {
	step Step
	// ends holds the positions of the items whose paths end here.
	ends     []int
	children []*node
	// bySlot holds each child under every slot in which a step that it matches looks.
	bySlot map[Step][]*node
}

func (n *node) child(step Step) *node {
	slots := slotsOf(step)
	for _, child := range n.bySlot[slots[0]] {
		if child.step == step {
			return child
		}
	}
	child := &node{step: step}
	if n.bySlot == nil {
		n.bySlot = map[Step][]*node{}
	}
	n.children = append(n.children, child)
	for _, slot := range slots {
		n.bySlot[slot] = append(n.bySlot[slot], child)
	}
	return child
}

var (
	anyFieldSlot = Step{AnyField: true}
	anyItemSlot  = Step{IsItem: true, Index: anyIndex}
)

func nameSlot(s Step) Step  { return Step{IsItem: true, Key: "name", Name: s.Name} }
func indexSlot(s Step) Step { return Step{IsItem: true, Index: s.Index} }

func slotsOf(s Step) []Step {
	switch {
	case s.AnyField:
		return []Step{anyFieldSlot}
	case !s.IsItem:
		return []Step{{Field: s.Field}}
	case s.Key == "":
		return []Step{indexSlot(s)}
	case s.Index == anyIndex:
		return []Step{nameSlot(s)}
	default:
		return []Step{nameSlot(s), indexSlot(s)}
	}
}

func (n *node) appendEnds(found []int, path Path, below bool) []int {
	found = append(found, n.ends...)
	if len(path) == 0 {
		for i := 0; below && i < len(n.children); i++ {
			found = n.children[i].appendEnds(found, nil, below)
		}
		return found
	}
	for _, child := range n.matching(path[0]) {
		found = child.appendEnds(found, path[1:], below)
	}
	return found
}

// reaches relies on every node having an item at or below it.
func (n *node) reaches(path Path) bool {
	return len(n.ends) > 0 || len(path) == 0 ||
		slices.ContainsFunc(n.matching(path[0]), func(child *node) bool { return child.reaches(path[1:]) })
}

func (n *node) matching(step Step) (found []*node) {
	slots := []Step{{Field: step.Field}, anyFieldSlot}
	if step.IsItem {
		slots = []Step{nameSlot(step), indexSlot(step), anyItemSlot}
	}
	for _, slot := range slots {
		for _, child := range n.bySlot[slot] {
			if child.step.matches(step) && !slices.Contains(found, child) {
				found = append(found, child)
			}
		}
	}
	return found
}
