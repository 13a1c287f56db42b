package helmfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A stateMerge is one of helmfile's ways to lay one map of its keys over another.
// In each, what is false, zero or empty overrides nothing.
type stateMerge struct {
	// appends joins lists, which are otherwise replaced.
	appends bool
	// byName are the keys whose entries are replaced whole.
	byName []string
}

var (
	// overPart is for the parts of a file, which --- lines divide.
	overPart = stateMerge{byName: []string{"environments", "templates", "commonLabels"}}
	// overBase is for bases, for inheriting, and for the documents that a template writes into one part.
	overBase = stateMerge{appends: true, byName: []string{"templates", "commonLabels", "labels"}}
)

// merge returns the keys of one map over those of another, which may be nil. It changes neither.
func (how stateMerge) merge(below, above *yaml.Node) *yaml.Node {
	return mergeKeys(below, above, func(name string, below, above *yaml.Node) *yaml.Node {
		switch {
		case isEmpty(above):
			return below
		case above.Kind != below.Kind:
			return above
		case above.Kind == yaml.MappingNode && slices.Contains(how.byName, name):
			return mergeKeys(below, above, func(_ string, _, above *yaml.Node) *yaml.Node { return above })
		case above.Kind == yaml.MappingNode:
			return how.merge(below, above)
		case above.Kind == yaml.SequenceNode && how.appends:
			joined := *above
			joined.Content = slices.Concat(below.Content, above.Content)
			return &joined
		default:
			return above
		}
	})
}

// mergeKeys returns the keys of two maps. settle gives the value of one that both have.
func mergeKeys(below, above *yaml.Node, settle func(name string, below, above *yaml.Node) *yaml.Node) *yaml.Node {
	if below == nil {
		return above
	}
	merged := *above
	merged.Content = yamlfile.Children(below)
	places := map[string]int{}
	for i := 0; i < len(merged.Content); i += 2 {
		places[merged.Content[i].Value] = i
	}
	for key, value := range yamlfile.Pairs(above) {
		i, both := places[key.Value]
		if !both {
			merged.Content = append(merged.Content, key, value)
		} else if settled := settle(key.Value, merged.Content[i+1], value); settled != merged.Content[i+1] {
			merged.Content[i], merged.Content[i+1] = key, settled
		}
	}
	return &merged
}

func isEmpty(node *yaml.Node) bool {
	if node.Kind != yaml.ScalarNode {
		return len(node.Content) == 0
	}
	switch node.ShortTag() {
	case "!!null":
		return true
	case "!!bool":
		return strings.EqualFold(node.Value, "false")
	case "!!int":
		return node.Value == "0"
	default:
		return node.Value == ""
	}
}
