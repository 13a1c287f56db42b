package mask

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// The limits on a text that is read as a document. No object can hold a larger one.
const (
	maxEmbedded = 1 << 20
	maxDepth    = 50
)

// parseEmbedded returns the maps and lists of a text in JSON or YAML.
func parseEmbedded(text string) (trees []any) {
	if len(text) > maxEmbedded {
		return nil
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return trees
		}
		if root := document.Content[0]; root.Kind != yaml.ScalarNode {
			trees = append(trees, treeOf(root, 0))
		}
	}
}

// treeOf expands no alias, since its anchor is in the text already.
func treeOf(node *yaml.Node, depth int) any {
	switch {
	case depth > maxDepth:
		return nil
	case node.Kind == yaml.MappingNode:
		fields := map[string]any{}
		for pair := range slices.Chunk(node.Content, 2) {
			fields[pair[0].Value] = treeOf(pair[1], depth+1)
		}
		return fields
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = treeOf(item, depth+1)
		}
		return items
	case node.Kind != yaml.ScalarNode:
		return nil
	}
	if number, err := strconv.ParseInt(node.Value, 10, 64); err == nil && node.Tag == "!!int" {
		return number
	}
	return node.Value
}

// looseName matches an environment variable or a flag that stands apart from its value.
var looseName = regexp.MustCompile(`(?m)(?:name["']?: *["']?|["' ]--)([A-Za-z][\w-]*)(?:["',]|\r?$)`)

// namesCredential reports whether a text has a credential's name as a flag or a variable.
func (s *Set) namesCredential(text string) bool {
	return slices.ContainsFunc(looseName.FindAllStringSubmatch(text, -1), func(found []string) bool {
		return s.classifyName(found[1]) == certain
	})
}

// findInEmbedded finds the secrets of documents by the rules for values, wherever their text has them.
func (s *Set) findInEmbedded(text string, trees []any) []span {
	var only Set
	flagged := diff.SetOf(s.flagValues(nil, trees))
	diff.Walk(nil, trees, func(path diff.Path, scalar any) {
		value, _ := secretText(scalar)
		if flagged.Contains(path) {
			only.learn(value, certain)
		}
		only.learn(value, s.classifyValue(path, scalar, diff.Set{}))
		for _, at := range s.findByPattern(value, scalars) {
			only.learn(value[at.start:at.end], suspected)
		}
	})
	return byLine(text, only.known(text, documents))
}
