package yamlfile

import (
	"regexp"

	"go.yaml.in/yaml/v3"
)

// pastedSpace matches what YAML makes of a line from a web page: a no-break space
// neither indents nor ends a key, so the line becomes text.
var pastedSpace = regexp.MustCompile(`^([\w./-]+:|-)?\x{a0}`)

// A resolver copies trees without their aliases.
type resolver struct {
	file  string
	nodes int
	bytes int
}

func (r *resolver) resolve(node *yaml.Node, depth int) (*yaml.Node, error) {
	at := Position{File: r.file, Line: node.Line}
	if r.nodes++; r.nodes > maxNodes {
		return nil, at.Errorf("with its aliases expanded, the file has more than the limit of %d entries", maxNodes)
	}
	if r.bytes += len(node.Value); r.bytes > maxExpanded {
		return nil, at.Errorf("with its aliases expanded, the file is larger than the limit of %d MiB", maxExpanded>>20)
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
		return &resolved, r.checkKeys(&resolved)
	}
	return &resolved, nil
}

func (r *resolver) checkKeys(mapping *yaml.Node) error {
	for key, value := range entries(mapping) {
		if key.Kind != yaml.ScalarNode {
			return Position{r.file, key.Line}.Errorf(
				"a key must be plain text; quote it if it holds {{ }}, which is not expanded here")
		}
		if !isMerge(key) {
			continue
		}
		for _, source := range mergeSources(value) {
			if source.Kind != yaml.MappingNode {
				return Position{r.file, source.Line}.Errorf("<< needs a map or a list of maps")
			}
		}
	}
	return nil
}
