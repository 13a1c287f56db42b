package yamlfile

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Pairs iterates over the keys and values of a mapping as YAML defines them: its
// own, and then those that << brings and it lacks.
func Pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		var sources []*yaml.Node
		present := map[string]bool{}
		for key, value := range entries(mapping) {
			if isMerge(key) {
				sources = append(sources, mergeSources(value)...)
				continue
			}
			present[key.Value] = true
			if !yield(key, value) {
				return
			}
		}
		for _, source := range sources {
			for key, value := range Pairs(source) {
				if present[key.Value] {
					continue
				}
				present[key.Value] = true
				if !yield(key, value) {
					return
				}
			}
		}
	}
}

// HelmPairs iterates over the keys and values of a mapping in the order in which
// Helm sets them, so that the last of each name wins. What << brings comes where
// that is written, and a list of maps is taken from its end.
func HelmPairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for key, value := range entries(mapping) {
			if !isMerge(key) {
				if !yield(key, value) {
					return
				}
				continue
			}
			for _, source := range slices.Backward(mergeSources(value)) {
				for key, value := range HelmPairs(source) {
					if !yield(key, value) {
						return
					}
				}
			}
		}
	}
}

// Children returns a copy of a node's content. That of a mapping is its Pairs.
func Children(node *yaml.Node) []*yaml.Node {
	if node.Kind != yaml.MappingNode {
		return slices.Clone(node.Content)
	}
	var children []*yaml.Node
	for key, value := range Pairs(node) {
		children = append(children, key, value)
	}
	return children
}

// entries iterates over a mapping as it is written.
func entries(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for pair := range slices.Chunk(mapping.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

func isMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

// mergeSources returns the maps that the value of a << names.
func mergeSources(value *yaml.Node) []*yaml.Node {
	if value.Kind == yaml.SequenceNode {
		return value.Content
	}
	return []*yaml.Node{value}
}

// Child returns the value of a key, or nil if that is absent or null. The node may be nil, or not a map.
func Child(mapping *yaml.Node, name string) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for key, value := range Pairs(mapping) {
		if key.Value == name && !IsNull(value) {
			return value
		}
	}
	return nil
}

// Without returns a map less some of its keys, and any other node as it is.
func Without(mapping *yaml.Node, names ...string) *yaml.Node {
	if mapping.Kind != yaml.MappingNode {
		return mapping
	}
	rest := *mapping
	rest.Content = nil
	for key, value := range Pairs(mapping) {
		if !slices.Contains(names, key.Value) {
			rest.Content = append(rest.Content, key, value)
		}
	}
	return &rest
}
