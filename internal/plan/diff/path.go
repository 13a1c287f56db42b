// Package diff compares trees of values, lines and words, and addresses the
// parts of a tree by path.
package diff

import (
	"slices"
	"strconv"
	"strings"
)

// A Step leads from a map to one of its fields, or from a list to an item.
type Step struct {
	Field string
	// AnyField makes it a pattern for every field.
	AnyField bool

	IsItem bool
	Index  int
	// Key is the field that tells the list's items apart, if it has one.
	Key string
	// Name is the item's value for Key, or else its name if it has one.
	Name string
}

// A Path addresses a part of a tree.
type Path []Step

// Fields returns the path through the named map fields.
func Fields(names ...string) Path {
	path := make(Path, len(names))
	for i, name := range names {
		path[i] = Step{Field: name}
	}
	return path
}

// Child returns the path of a field below p.
func (p Path) Child(field string) Path { return p.With(Step{Field: field}) }

// With returns p extended by one step. It never shares storage with p.
func (p Path) With(step Step) Path { return append(slices.Clip(p), step) }

// LastField returns the name of the innermost map field on the path.
func (p Path) LastField() string {
	for _, step := range slices.Backward(p) {
		if !step.IsItem {
			return step.Field
		}
	}
	return ""
}

// Contains reports whether other is p or lies below it. p may be a pattern.
func (p Path) Contains(other Path) bool {
	return len(p) <= len(other) && p.Overlaps(other)
}

// Is reports whether p addresses exactly what other does.
func (p Path) Is(other Path) bool { return len(p) == len(other) && p.Overlaps(other) }

// Overlaps reports whether either path contains the other.
func (p Path) Overlaps(other Path) bool {
	for i := range min(len(p), len(other)) {
		if !p[i].matches(other[i]) {
			return false
		}
	}
	return true
}

// AnyContains reports whether one of a few paths contains path. Many take a Set.
func AnyContains(paths []Path, path Path) bool {
	return slices.ContainsFunc(paths, func(p Path) bool { return p.Contains(path) })
}

func (s Step) matches(other Step) bool {
	switch {
	case s.IsItem != other.IsItem:
		return false
	case !s.IsItem:
		return s.Field == other.Field || s.AnyField
	case s.Key != "" && (other.Key != "" || s.Index == anyIndex):
		return s.Name == other.Name
	default:
		return s.Index == other.Index || s.Index == anyIndex
	}
}

var (
	fieldEscaper = strings.NewReplacer(`\`, `\\`, `.`, `\.`, `[`, `\[`)
	itemEscaper  = strings.NewReplacer(`\`, `\\`, `]`, `\]`)
)

// String spells the path as in containers[name=web].image.
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		switch {
		case !step.IsItem:
			if i > 0 {
				b.WriteByte('.')
			}
			b.WriteString(step.spellField())
		case step.Key != "":
			b.WriteString("[" + itemEscaper.Replace(step.Key+"="+step.Name) + "]")
		case step.Index == anyIndex:
			b.WriteString("[*]")
		default:
			b.WriteString("[" + strconv.Itoa(step.Index) + "]")
		}
	}
	return b.String()
}

func (s Step) spellField() string {
	switch {
	case s.AnyField:
		return anyField
	case s.Field == "":
		return emptyField
	case s.Field == anyField, s.Field == emptyField:
		return `\` + s.Field
	default:
		return fieldEscaper.Replace(s.Field)
	}
}

// MarshalText implements encoding.TextMarshaler.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Path) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePath(string(text))
	return err
}

// In returns the part of tree that p addresses.
func (p Path) In(tree any) (part any, found bool) {
	for _, step := range p {
		if tree, found = step.In(tree); !found {
			return nil, false
		}
	}
	return tree, true
}

// In returns the field or item of parent that s leads to.
func (s Step) In(parent any) (child any, found bool) {
	if !s.IsItem {
		fields, _ := parent.(map[string]any)
		child, found = fields[s.Field]
		return child, found
	}
	items, _ := parent.([]any)
	if i := s.among(items); i >= 0 {
		return items[i], true
	}
	return nil, false
}

// among returns the position of the step's item, or -1. It looks for a name from where that
// stood, since few items move far.
func (s Step) among(items []any) int {
	has := func(i int) bool { return 0 <= i && i < len(items) }
	if s.Key == "" && has(s.Index) {
		return s.Index
	}
	start := min(s.Index, len(items)-1)
	for distance := 0; s.Key != "" && (has(start-distance) || has(start+distance+1)); distance++ {
		for _, i := range [...]int{start - distance, start + distance + 1} {
			if has(i) && scalarField(items[i], s.Key) == s.Name {
				return i
			}
		}
	}
	return -1
}
