// Package embedded reads the JSON or YAML that a string holds, such as a file in a ConfigMap.
package embedded

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	// maxBytes is what a ConfigMap can hold.
	maxBytes = 1 << 20
	maxDepth = 50
)

// Content is what could be read of a text.
type Content struct {
	// Trees holds each document that is a map or a list.
	Trees  []any
	IsJSON bool
	// Exact says that the text is one tree, and has nothing that this hides: repeated keys,
	// anchors, tags or deeper levels.
	Exact bool
}

// A Literal is a scalar other than a string, as it was written. To their readers,
// 1.10 is not 1.1, 0755 is not 755, and no may not be "no".
type Literal string

// Parse reads as much of a text as it can.
func Parse(text string) Content {
	switch {
	case len(text) > maxBytes:
		return Content{}
	case LooksLikeJSON(text) && json.Valid([]byte(text)): // The YAML parser refuses some of JSON's escapes.
		return parseJSON(text)
	default:
		return parseYAML(text)
	}
}

// LooksLikeJSON reports whether a text starts as an object or an array does.
func LooksLikeJSON(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

// A reader makes trees, and notes whether they lose anything.
type reader struct{ lossy bool }

func (r *reader) set(fields map[string]any, key string, value any) {
	_, repeated := fields[key]
	r.lossy = r.lossy || repeated
	fields[key] = value
}

func parseJSON(text string) Content {
	var r reader
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	tree := r.jsonTree(decoder, 0)
	return Content{Trees: []any{tree}, IsJSON: true, Exact: !r.lossy}
}

// jsonTree reads the next value. The document is valid, so the decoder has no errors.
func (r *reader) jsonTree(decoder *json.Decoder, depth int) (tree any) {
	if depth > maxDepth {
		r.lossy = true
		_ = decoder.Decode(new(json.RawMessage))
		return nil
	}
	switch token, _ := decoder.Token(); token {
	case json.Delim('{'):
		fields := map[string]any{}
		for decoder.More() {
			key, _ := decoder.Token()
			name, _ := key.(string)
			r.set(fields, name, r.jsonTree(decoder, depth+1))
		}
		tree = fields
	case json.Delim('['):
		items := []any{}
		for decoder.More() {
			items = append(items, r.jsonTree(decoder, depth+1))
		}
		tree = items
	default:
		if number, isNumber := token.(json.Number); isNumber {
			return Literal(number)
		}
		return token
	}
	_, _ = decoder.Token() // The closing bracket.
	return tree
}

func parseYAML(text string) Content {
	var r reader
	var trees []any
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for documents := 0; ; documents++ {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			return Content{Trees: trees, Exact: errors.Is(err, io.EOF) && documents == 1 && trees != nil && !r.lossy}
		}
		if root := document.Content[0]; root.Kind != yaml.ScalarNode {
			trees = append(trees, r.yamlTree(root, 0))
		}
	}
}

// oldBoolean matches what YAML 1.1 reads as a boolean unless it is quoted.
var oldBoolean = regexp.MustCompile(`^(?i:yes|no|on|off|y|n)$`)

// yamlTree expands no alias, since its anchor is in the tree already.
func (r *reader) yamlTree(node *yaml.Node, depth int) any {
	r.lossy = r.lossy || isDecorated(node)
	switch {
	case depth > maxDepth, node.Kind == yaml.AliasNode:
		r.lossy = true
		return nil
	case node.Kind == yaml.MappingNode:
		fields := map[string]any{}
		for pair := range slices.Chunk(node.Content, 2) {
			key := pair[0]
			r.lossy = r.lossy || key.Kind != yaml.ScalarNode || isDecorated(key)
			r.set(fields, key.Value, r.yamlTree(pair[1], depth+1))
		}
		return fields
	case node.Kind == yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = r.yamlTree(item, depth+1)
		}
		return items
	case node.Tag == "!!null" && node.Style&yaml.TaggedStyle == 0: // A tag may stand before any text.
		return nil
	case node.Tag != "!!str", node.Style == 0 && oldBoolean.MatchString(node.Value):
		return Literal(node.Value)
	default:
		return node.Value
	}
}

// isDecorated reports whether a node has an anchor or a tag.
func isDecorated(node *yaml.Node) bool { return node.Anchor != "" || node.Style&yaml.TaggedStyle != 0 }
