package yamlfile

import (
	"iter"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Pairs iterates over the keys and values of a mapping.
func Pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for pair := range slices.Chunk(mapping.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// pastedSpace matches what YAML makes of a line from a web page: a no-break space
// neither indents nor ends a key, so the line becomes text.
var pastedSpace = regexp.MustCompile(`^([\w./-]+:|-)?\x{a0}`)

// A resolver copies trees without their aliases and merge keys.
type resolver struct {
	file  string
	nodes int
}

func (r *resolver) resolve(node *yaml.Node, depth int) (*yaml.Node, error) {
	at := Position{File: r.file, Line: node.Line}
	if r.nodes++; r.nodes > maxNodes {
		return nil, at.Errorf("with its aliases expanded, the file has more than the limit of %d entries", maxNodes)
	}
	if depth > maxDepth {
		return nil, at.Errorf("nested deeper than the limit of %d levels; does an alias refer to itself?", maxDepth)
	}
	switch node.Kind {
	case yaml.AliasNode:
		return r.resolve(node.Alias, depth+1)
	case yaml.ScalarNode:
		if node.Style == 0 && pastedSpace.MatchString(node.Value) {
			return nil, at.Errorf("a no-break space stands where YAML needs a plain one; type that, or quote the text")
		}
		return node, nil
	}

	resolved := *node
	resolved.Content = make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		var err error
		if resolved.Content[i], err = r.resolve(child, depth+1); err != nil {
			return nil, err
		}
	}
	if node.Kind == yaml.MappingNode {
		return &resolved, r.inlineMerges(&resolved)
	}
	return &resolved, nil
}

// inlineMerges replaces << with the keys that it brings and the mapping lacks.
func (r *resolver) inlineMerges(mapping *yaml.Node) error {
	var own, sources []*yaml.Node
	present := map[string]bool{}
	for key, value := range Pairs(mapping) {
		switch {
		case key.Kind != yaml.ScalarNode:
			return Position{r.file, key.Line}.Errorf(
				"a key must be plain text; quote it if it holds {{ }}, which is not expanded here")
		case key.Tag != "!!merge":
			own = append(own, key, value)
			present[key.Value] = true
		case value.Kind == yaml.SequenceNode:
			sources = append(sources, value.Content...)
		default:
			sources = append(sources, value)
		}
	}
	for _, source := range sources {
		if source.Kind != yaml.MappingNode {
			return Position{r.file, source.Line}.Errorf("<< needs a map or a list of maps")
		}
		for key, value := range Pairs(source) {
			if !present[key.Value] {
				own = append(own, key, value)
				present[key.Value] = true
			}
		}
	}
	mapping.Content = own
	return nil
}
