package values

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	helmyaml "sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// An Expander replaces the variables in a scalar of a file. If it returns a map or a list, the
// variables in that are still to be replaced.
type Expander func(file string, scalar *yaml.Node) (_ *yaml.Node, sensitive bool, _ error)

// A File says how some YAML is to be read.
type File struct {
	Name string
	// Expand is nil if it has no variables.
	Expand Expander
	// Secret says that all of it is.
	Secret bool
}

// Parse returns the documents of a file of values, as one of the Helms reads it.
func Parse(name string, content []byte, helm release.HelmVersion) ([]*yaml.Node, error) {
	// Helm 4 ends the last line, which may be that of a block scalar. It reads only UTF-8.
	if helm == release.Helm4 && utf8.Valid(content) && !bytes.HasSuffix(content, []byte("\n")) {
		content = append(slices.Clip(content), '\n')
	}
	return yamlfile.Parse(name, content)
}

// A reader turns the YAML of one file into a tree, as Helm would read it.
type reader struct {
	File
	// object says that these are not values. Whole numbers then stay whole, which
	// Helm rounds beyond 2^53, and a map's own keys win over merged ones.
	object bool

	sources   []release.ValueSource
	sensitive []diff.Path
}

func (r *reader) at(node *yaml.Node) yamlfile.Position {
	return yamlfile.Position{File: r.Name, Line: node.Line}
}

// read reads the value that stands at path. label is its key, or else itself.
func (r *reader) read(path diff.Path, label, node *yaml.Node) (any, error) {
	r.sources = append(r.sources, release.ValueSource{Path: path, Place: r.at(label).String()})
	switch node.Kind {
	case yaml.MappingNode:
		return r.readMap(path, node)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, child := range node.Content {
			var err error
			if items[i], err = r.read(path.With(diff.Step{IsItem: true, Index: i}), child, child); err != nil {
				return nil, err
			}
		}
		return items, nil
	}
	node, sensitive, err := r.expand(node)
	if err != nil {
		return nil, err
	}
	if node.Kind != yaml.ScalarNode {
		r.sources = r.sources[:len(r.sources)-1]
		if sensitive {
			r.sensitive = append(r.sensitive, path)
		}
		return r.read(path, label, node)
	}
	value, err := r.readScalar(node)
	if sensitive || r.Secret {
		r.sensitive = append(r.sensitive, path)
	} else if surprises(path, node, value) {
		r.sources[len(r.sources)-1].Written = node.Value
	}
	return value, err
}

func (r *reader) expand(scalar *yaml.Node) (_ *yaml.Node, sensitive bool, err error) {
	if r.Expand == nil {
		return scalar, false, nil
	}
	return r.Expand(r.Name, scalar)
}

func (r *reader) readMap(path diff.Path, node *yaml.Node) (map[string]any, error) {
	entries, err := r.entries(node)
	if err != nil {
		return nil, err
	}
	fields := make(map[string]any, len(entries))
	for _, e := range entries {
		if fields[e.name], err = r.read(path.Child(e.name), e.key, e.value); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

type entry struct {
	name       string
	key, value *yaml.Node
}

// entries returns the last entry of each name in a map. The others are never
// read, so they need no variable and draw no warning.
func (r *reader) entries(node *yaml.Node) ([]entry, error) {
	pairs := yamlfile.HelmPairs
	if r.object {
		pairs = yamlfile.Pairs
	}
	var all []entry
	last := map[string]int{}
	for key, value := range pairs(node) {
		key, sensitive, err := r.expand(key)
		if err != nil {
			return nil, err
		}
		if sensitive {
			return nil, r.at(key).Errorf("a key cannot hold a sensitive variable, since keys are not masked")
		}
		if key.Kind != yaml.ScalarNode {
			return nil, r.at(key).Errorf("a key cannot be a variable that is a map or a list")
		}
		name := keyName(key)
		last[name] = len(all)
		all = append(all, entry{name, key, value})
	}
	winners := all[:0]
	for i, e := range all {
		if last[e.name] == i {
			winners = append(winners, e)
		}
	}
	return winners, nil
}

// keyName spells a key as Helm does, which reads on as "true" and 0x10 as "16".
func keyName(key *yaml.Node) string {
	var read map[string]any
	if source, needed := forHelm(key); needed && helmyaml.Unmarshal([]byte("? "+source), &read) == nil {
		for name := range read {
			return name
		}
	}
	return key.Value
}

// forHelm returns a scalar as YAML for Helm's own library, unless it is surely a string.
func forHelm(scalar *yaml.Node) (source string, needed bool) {
	if scalar.Style&yaml.TaggedStyle != 0 {
		return fmt.Sprintf("%s %q", scalar.Tag, scalar.Value), strings.HasPrefix(scalar.Tag, "!!")
	}
	return scalar.Value, scalar.Style == 0 && (scalar.Tag != "!!str" || oldBoolean.MatchString(scalar.Value))
}

// oldBoolean matches the strings that YAML 1.1, and so Helm, reads as booleans.
var oldBoolean = regexp.MustCompile(`^(?i:y|n|yes|no|on|off)$`)

func (r *reader) readScalar(node *yaml.Node) (any, error) {
	text, needed := forHelm(node)
	if !needed {
		return node.Value, nil
	}
	if number, err := strconv.ParseInt(text, 0, 64); err == nil && r.object {
		return number, nil
	}
	var value any
	if helmyaml.Unmarshal([]byte(text), &value) != nil {
		return nil, r.at(node).Errorf("Helm cannot store this value; quote it to pass it as text")
	}
	return value, nil
}

// surprises reports whether Helm reads an unquoted value as something other than
// what it looks like: 1.10 as 1.1, or no as false.
func surprises(path diff.Path, node *yaml.Node, value any) bool {
	switch value := value.(type) {
	case bool:
		return node.Style == 0 && oldBoolean.MatchString(node.Value)
	case float64:
		isFileMode := strings.HasSuffix(strings.ToLower(path.LastField()), "mode")
		return node.Style == 0 && !isFileMode && strconv.FormatFloat(value, 'f', -1, 64) != node.Value
	default:
		return false
	}
}
