package values

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// An Assignment gives a scalar to a key in Helm's path grammar.
type Assignment struct {
	Key    string
	Scalar *yaml.Node
	At     yamlfile.Position
	// AsString keeps an unquoted scalar from being typed as by helm --set.
	AsString, Secret bool
}

// Set makes an assignment.
func (m *Merged) Set(a Assignment) error {
	var value any = a.Scalar.Value
	if !a.AsString && yamlfile.IsNull(a.Scalar) {
		value = nil
	} else if !a.AsString && a.Scalar.Style == 0 {
		value = typedLikeSet(a.Scalar.Value)
	}

	paths := pathsOf(a.Key)
	if len(paths) != 1 {
		return a.At.Errorf(`%q is not a key such as image.tag or hosts[0]; `+
			`put \ before a . , = or [ that belongs to a name`, a.Key)
	}
	if setKey(m.Tree, a.Key, value) != nil { // Helm's message would not name the cause.
		return a.At.Errorf("cannot set %s: an earlier value on its path is not a map or list; remove that one", a.Key)
	}
	m.Sources = append(m.Sources, release.ValueSource{Path: paths[0], Place: a.At.String()})
	if a.Secret {
		m.Sensitive = append(m.Sensitive, paths[0])
	}
	return nil
}

// setKey has Helm parse the key alone, so that nothing in a value is syntax.
func setKey(tree map[string]any, key string, value any) error {
	return strvals.ParseIntoFile(key+"=-", tree, func(rest []rune) (any, error) {
		if string(rest) != "-" {
			return nil, strconv.ErrSyntax
		}
		return value, nil
	})
}

// pathsOf returns what Helm sets for a key: one path, if the key is valid.
func pathsOf(key string) []diff.Path {
	tree := map[string]any{}
	if setKey(tree, key, true) != nil {
		return nil
	}
	var paths []diff.Path
	diff.Walk(nil, tree, func(path diff.Path, scalar any) {
		if scalar != nil {
			paths = append(paths, path)
		}
	})
	return paths
}

// typedLikeSet reads a literal as helm --set does: 1.10 and 007 stay strings.
func typedLikeSet(literal string) any {
	switch strings.ToLower(literal) {
	case "true":
		return true
	case "false":
		return false
	}
	if number, err := strconv.ParseInt(literal, 10, 64); err == nil && (literal == "0" || literal[0] != '0') {
		return number
	}
	return literal
}
