package diff

// Walk calls visit for each scalar in the tree that stands at path.
func Walk(path Path, tree any, visit func(path Path, scalar any)) {
	switch tree := tree.(type) {
	case map[string]any:
		for field, child := range tree {
			Walk(path.Child(field), child, visit)
		}
	case []any:
		for i, step := range Items(path, tree) {
			Walk(path.With(step), tree[i], visit)
		}
	default:
		visit(path, tree)
	}
}

// Rewrite returns a copy of the tree that stands at path, with each scalar
// replaced by what replace returns for it.
func Rewrite(path Path, tree any, replace func(path Path, scalar any) any) any {
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for field, child := range tree {
			fields[field] = Rewrite(path.Child(field), child, replace)
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, step := range Items(path, tree) {
			items[i] = Rewrite(path.With(step), tree[i], replace)
		}
		return items
	default:
		return replace(path, tree)
	}
}

// Clone returns a copy of a tree that shares no map or list with it.
func Clone(tree map[string]any) map[string]any { return clone(tree).(map[string]any) }

func clone(tree any) any {
	switch tree := tree.(type) {
	case map[string]any:
		fields := make(map[string]any, len(tree))
		for field, child := range tree {
			fields[field] = clone(child)
		}
		return fields
	case []any:
		items := make([]any, len(tree))
		for i, item := range tree {
			items[i] = clone(item)
		}
		return items
	default:
		return tree
	}
}

// DropNulls removes every null field from the tree, in place.
func DropNulls(tree any) {
	switch tree := tree.(type) {
	case map[string]any:
		for field, child := range tree {
			if child == nil {
				delete(tree, field)
			}
			DropNulls(child)
		}
	case []any:
		for _, item := range tree {
			DropNulls(item)
		}
	}
}
