package report

import (
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Beyond these limits, a text is compared line by line.
const (
	// maxEmbeddedBytes is what a ConfigMap can hold.
	maxEmbeddedBytes = 1 << 20
	maxEmbeddedDepth = 50
)

// An embedded document is the JSON or YAML that a string holds.
type embedded struct {
	isJSON bool
	tree   any
}

// A literal is a scalar other than a string, as it was written. To their readers,
// 1.10 is not 1.1, 0755 is not 755, and no may not be "no".
type literal string

// parseEmbedded is not ok for a text that is no document, nor for one with anything
// that a tree would hide: repeated keys, anchors, tags or further documents.
func parseEmbedded(value any) (_ embedded, ok bool) {
	text, _ := value.(string)
	if len(text) > maxEmbeddedBytes {
		return embedded{}, false
	}
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		tree, ok := parseJSON(text)
		return embedded{isJSON: true, tree: tree}, ok
	}
	tree, ok := parseYAML(text)
	return embedded{tree: tree}, ok
}

// jsonStringOrPlaceholder matches strings too, to pass over the placeholders in them.
var jsonStringOrPlaceholder = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\((?:sensitive|generated)(?:, old|, new)?\)`)

func parseJSON(text string) (tree any, ok bool) {
	if !json.Valid([]byte(text)) { // Masking a number leaves a placeholder without quotes.
		text = jsonStringOrPlaceholder.ReplaceAllStringFunc(text, func(token string) string {
			if token[0] == '"' {
				return token
			}
			return `"` + token + `"`
		})
		if !json.Valid([]byte(text)) {
			return nil, false
		}
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return jsonTree(decoder, 0)
}

// jsonTree reads the next value of a valid document.
func jsonTree(decoder *json.Decoder, depth int) (tree any, ok bool) {
	token, err := decoder.Token()
	if err != nil || depth > maxEmbeddedDepth {
		return nil, false
	}
	switch token {
	case json.Delim('{'):
		fields := map[string]any{}
		for decoder.More() {
			key, _ := decoder.Token()
			name, _ := key.(string)
			_, repeated := fields[name]
			if fields[name], ok = jsonTree(decoder, depth+1); !ok || repeated {
				return nil, false
			}
		}
		tree = fields
	case json.Delim('['):
		items := []any{}
		for decoder.More() {
			item, ok := jsonTree(decoder, depth+1)
			if !ok {
				return nil, false
			}
			items = append(items, item)
		}
		tree = items
	default:
		if number, isNumber := token.(json.Number); isNumber {
			return literal(number), true
		}
		return token, true
	}
	_, err = decoder.Token() // The closing bracket.
	return tree, err == nil
}

// parseYAML asks for nesting, and for keys of one word at the top, since nearly any
// script or properties file is valid YAML.
func parseYAML(text string) (tree any, ok bool) {
	if !strings.Contains(strings.TrimSpace(text), "\n") || strings.HasPrefix(text, "#!") {
		return nil, false
	}
	var document, further yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&document) != nil || !errors.Is(decoder.Decode(&further), io.EOF) || len(document.Content) != 1 {
		return nil, false
	}
	root := document.Content[0]
	var nests bool
	for i, node := range root.Content {
		if root.Kind == yaml.MappingNode && i%2 == 0 && strings.ContainsAny(node.Value, " \t=") {
			return nil, false
		}
		nests = nests || len(node.Content) > 0
	}
	if !nests {
		return nil, false
	}
	return yamlTree(root, 0)
}

// oldBoolean matches what YAML 1.1 reads as a boolean unless it is quoted.
var oldBoolean = regexp.MustCompile(`^(?i:yes|no|on|off|y|n)$`)

func yamlTree(node *yaml.Node, depth int) (tree any, ok bool) {
	if node.Anchor != "" || node.Kind == yaml.AliasNode || node.Style&yaml.TaggedStyle != 0 || depth > maxEmbeddedDepth {
		return nil, false
	}
	children := make([]any, len(node.Content))
	for i, child := range node.Content {
		if children[i], ok = yamlTree(child, depth+1); !ok {
			return nil, false
		}
	}
	switch {
	case node.Kind == yaml.SequenceNode:
		return children, true
	case node.Kind == yaml.MappingNode:
		fields := map[string]any{}
		for i := 0; i < len(children); i += 2 {
			key := node.Content[i]
			if _, repeated := fields[key.Value]; repeated || key.Kind != yaml.ScalarNode {
				return nil, false
			}
			fields[key.Value] = children[i+1]
		}
		return fields, true
	case node.Tag == "!!null":
		return nil, true
	case node.Tag != "!!str", node.Style == 0 && oldBoolean.MatchString(node.Value):
		return literal(node.Value), true
	default:
		return node.Value, true
	}
}
