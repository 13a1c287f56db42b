package values

import (
	"maps"
	"math"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// Marshal returns stored values as a file that a person can edit, and that reads back as the same.
func Marshal(tree map[string]any) (string, error) {
	if len(tree) == 0 {
		return "", nil
	}
	root, err := nodeOf(tree)
	if err != nil {
		return "", err
	}
	text, err := yamlfile.Marshal(root)
	return string(text), err
}

// needsQuotes matches the strings that the encoder would write so that they read as others.
var needsQuotes = regexp.MustCompile(`^<<$|^\s|[\x{85}\x{a0}\x{2028}\x{2029}\x{feff}]`)

// nodeOf returns the YAML of values as JSON gives them.
func nodeOf(value any) (*yaml.Node, error) {
	node := &yaml.Node{Kind: yaml.SequenceNode}
	var children []any
	switch value := value.(type) {
	case map[string]any:
		node.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(maps.Keys(value)) {
			children = append(children, key, value[key])
		}
	case []any:
		children = value
	case string:
		if needsQuotes.MatchString(value) {
			return yamlfile.String(value, 0), nil
		}
		return node, node.Encode(value)
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			return node, node.Encode(int64(value)) // And not 1e+06.
		}
		return node, node.Encode(value)
	default:
		return node, node.Encode(value)
	}
	for _, child := range children {
		encoded, err := nodeOf(child)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, encoded)
	}
	return node, nil
}
