package values

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A setMode tells the three set maps apart.
type setMode int

const (
	typed setMode = iota
	asString
	sensitive
)

func (m *Merged) assign(entry manifest.Assignment, mode setMode) error {
	scalar, secret, err := m.resolver.Value(entry.Value)
	if err != nil {
		return err
	}
	var value any = scalar.Value
	if mode != asString && yamlfile.IsNull(scalar) {
		value = nil
	} else if mode != asString && scalar.Style == 0 {
		value = typedLikeSet(scalar.Value)
	}

	paths := pathsOf(entry.Key)
	if len(paths) != 1 {
		return entry.At.Errorf(`%q is not a key such as image.tag or hosts[0]; put \ before a . , = or [ that belongs to a name`, entry.Key)
	}
	if setKey(m.Tree, entry.Key, value) != nil { // Helm's message would not name the cause.
		return entry.At.Errorf("cannot set %s: an earlier value on its path is not a map or list; remove that one", entry.Key)
	}
	m.Sources = append(m.Sources, plan.ValueSource{Path: paths[0], Place: entry.At.String()})
	if mode == sensitive || secret {
		m.Sensitive = append(m.Sensitive, paths[0])
	}
	return nil
}

// addFlags applies --set and --set-string.
func (m *Merged) addFlags(layer manifest.Layer) error {
	for _, flag := range []struct {
		name  string
		given []string
		parse func(string, map[string]any) error
	}{{"--set", layer.SetFlags, strvals.ParseInto}, {"--set-string", layer.SetStringFlags, strvals.ParseIntoString}} {
		for _, text := range flag.given {
			own := map[string]any{}
			// Helm's message may quote a part of a password.
			if flag.parse(text, own) != nil || flag.parse(text, m.Tree) != nil {
				key := text[:max(strings.IndexAny(text, "=: "), 0)]
				return fmt.Errorf(`cannot apply %s for %s; write KEY=VALUE, with \ before a comma in the value`, flag.name, cmp.Or(key, "one of its keys"))
			}
			diff.Walk(nil, own, func(path diff.Path, _ any) {
				m.Sources = append(m.Sources, plan.ValueSource{Path: path, Place: flag.name})
			})
		}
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
