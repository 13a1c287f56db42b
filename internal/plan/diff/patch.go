package diff

import "slices"

// Patch returns what Trees' changes make of the part of a tree that stands at path.
// It is not ok if they were found in another tree.
func Patch(path Path, tree any, changes []Change) (patched any, ok bool) {
	patched = clone(tree)
	// An added item's index counts only the items that stay.
	for _, removals := range []bool{true, false} {
		for _, c := range changes {
			if (c.Op == OpRemove) != removals {
				continue
			}
			if len(c.Path) <= len(path) || !path.Contains(c.Path) {
				return nil, false
			}
			if patched, ok = patch(patched, c.Path[len(path):], c); !ok {
				return nil, false
			}
		}
	}
	return patched, true
}

func patch(parent any, path Path, c Change) (_ any, ok bool) {
	step := path[0]
	child, found := step.In(parent)
	op := c.Op
	if len(path) > 1 {
		op = OpChange
		child, ok = patch(child, path[1:], c)
	} else {
		child, ok = c.To, Equal(child, c.From)
	}
	if !ok || found == (op == OpAdd) {
		return nil, false
	}
	if fields, isMap := parent.(map[string]any); isMap && !step.IsItem {
		fields[step.Field] = child
		if op == OpRemove {
			delete(fields, step.Field)
		}
		return fields, true
	}
	items, isList := parent.([]any)
	at := step.Index
	if step.Key != "" && found {
		at = step.among(items)
	}
	switch {
	case !isList || !step.IsItem || at < 0 || at > len(items):
		return nil, false
	case op == OpAdd:
		return slices.Insert(items, at, child), true
	case op == OpRemove:
		return slices.Delete(items, at, at+1), true
	}
	items[at] = child
	return items, true
}
