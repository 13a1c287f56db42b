package values

import (
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
	helmyaml "sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

func (m *Merged) read(file string, path diff.Path, node *yaml.Node) (any, error) {
	switch node.Kind {
	case yaml.MappingNode:
		return m.readMap(file, path, node)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, child := range node.Content {
			at := path.With(diff.Step{IsItem: true, Index: i})
			m.note(at, yamlfile.Position{File: file, Line: child.Line})
			var err error
			if items[i], err = m.read(file, at, child); err != nil {
				return nil, err
			}
		}
		return items, nil
	default:
		return readScalar(file, node)
	}
}

func (m *Merged) readMap(file string, path diff.Path, node *yaml.Node) (map[string]any, error) {
	fields := make(map[string]any, len(node.Content)/2)
	for key, child := range yamlfile.Pairs(node) {
		typedKey, err := readScalar(file, key)
		if err != nil {
			return nil, err
		}
		name := key.Value
		if flag, isBool := typedKey.(bool); isBool { // Helm reads the key `on` as "true".
			name = fmt.Sprint(flag)
		}
		m.note(path.Child(name), yamlfile.Position{File: file, Line: key.Line})
		if fields[name], err = m.read(file, path.Child(name), child); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func (m *Merged) note(path diff.Path, at yamlfile.Position) {
	m.Sources = append(m.Sources, plan.ValueSource{Path: path, Place: at.String()})
}

// oldBoolean matches the strings that YAML 1.1, and so Helm, reads as booleans.
var oldBoolean = regexp.MustCompile(`^(?i:y|n|yes|no|on|off)$`)

// readScalar leaves whatever may not be a string to Helm's own YAML library.
func readScalar(file string, node *yaml.Node) (any, error) {
	text := node.Value
	switch {
	case node.Style&yaml.TaggedStyle != 0:
		text = fmt.Sprintf("%s %q", node.Tag, text)
	case node.Style != 0, node.Tag == "!!str" && !oldBoolean.MatchString(text):
		return text, nil
	}
	var value any
	if helmyaml.Unmarshal([]byte(text), &value) != nil {
		return nil, yamlfile.Position{File: file, Line: node.Line}.Errorf("Helm cannot store this value; quote it to pass it as text")
	}
	return value, nil
}
