package mask

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// maxEmbedded is the size of the largest text that is read as a document. No object can hold more.
const maxEmbedded = 1 << 20

// An embedded document is JSON or YAML inside a text.
type embedded struct {
	tree any
	// collections holds the keys that have a map or a list.
	collections map[string]bool
}

// parseEmbedded returns an empty document for a text that is no map or list.
func parseEmbedded(text string) embedded {
	var root yaml.Node
	e := embedded{collections: map[string]bool{}}
	if len(text) > maxEmbedded || yaml.Unmarshal([]byte(text), &root) != nil {
		return e
	}
	if len(root.Content) > 0 && root.Content[0].Kind != yaml.ScalarNode {
		e.tree = e.treeOf(root.Content[0])
	}
	return e
}

// treeOf expands no alias, since its anchor is in the text already.
func (e embedded) treeOf(node *yaml.Node) any {
	switch node.Kind {
	case yaml.MappingNode:
		fields := map[string]any{}
		for pair := range slices.Chunk(node.Content, 2) {
			key, value := pair[0].Value, pair[1]
			fields[key] = e.treeOf(value)
			e.collections[key] = e.collections[key] || len(value.Content) > 0
		}
		return fields
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = e.treeOf(item)
		}
		return items
	case yaml.ScalarNode:
		return node.Value
	default:
		return nil
	}
}

// looseName matches an environment variable or a flag that stands apart from its value.
var looseName = regexp.MustCompile(`(?m)(?:name["']?: *["']?|["' ]--)([A-Za-z][\w-]*)(?:["',]|\r?$)`)

// namesCredential reports whether a text has a credential's name as a flag or a variable.
func (s *Set) namesCredential(text string) bool {
	return slices.ContainsFunc(looseName.FindAllStringSubmatch(text, -1), func(found []string) bool {
		return s.classifyName(found[1]) == certain
	})
}

// findInEmbedded finds the secrets that only a document's structure shows, by the rules for
// values. found are those that its lines have shown.
func (s *Set) findInEmbedded(text string, e embedded, found []span) []span {
	shown := map[string]bool{}
	for _, at := range found {
		shown[text[at.start:at.end]] = true
	}
	var only Set
	hide := func(secret string) {
		if !shown[secret] {
			only.learn(secret, certain)
		}
	}
	flagged := diff.SetOf(s.flagValues(nil, e.tree))
	diff.Walk(nil, e.tree, func(path diff.Path, scalar any) {
		value, _ := scalar.(string)
		if flagged.Contains(path) || s.classifyPath(path, value) != public {
			hide(value)
			return
		}
		for _, at := range s.findByPattern(value, documents) {
			hide(value[at.start:at.end])
		}
	})
	return byLine(text, only.known(text, documents))
}
