package manifest

import (
	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A Variable is a Value that may also be a map or a list.
type Variable struct {
	Value
	// tree is set for a map or a list, whose own variables are expanded where it is used.
	tree *yaml.Node
	// size is how many entries it has with those expanded.
	size int
	// unchosen is set for one that only environments define, when none is chosen.
	unchosen *missingEnvironment
}

// A literal is how a variable is written that is a map or a list.
type literal struct {
	Value yaml.Node `yaml:"value" doc:"The variable's value, which may be a map or a list. A bare map would be a reference."`
}

// maxEntries limits a variable, since each may use another twice. docs/manifest.md states it.
const maxEntries = 100_000

func (v *Variable) decode(d *decoder, key string, node *yaml.Node) {
	if keys := keysIn(node); len(keys) == 1 && keys[0] == "value" {
		if node = yamlfile.Children(node)[1]; node.Kind != yaml.ScalarNode {
			v.At, v.tree = d.at(node), node
		}
	}
	if v.size = d.vars.entriesOf(node); v.size > maxEntries {
		d.reject(node, "with its variables expanded, %s has more than the limit of %d entries", key, maxEntries)
		*v = Variable{}
	} else if v.tree == nil {
		v.Value.decode(d, key, node)
	}
}

func (v Vars) entriesOf(node *yaml.Node) int {
	name, _ := wholeVariable(node)
	n := max(1, v[name].size)
	for _, child := range yamlfile.Children(node) {
		n = min(n+v.entriesOf(child), maxEntries+1)
	}
	return n
}

// wholeVariable returns the variable that a node is, if it is just one and keeps that one's type.
func wholeVariable(node *yaml.Node) (name string, is bool) {
	use := varUse.FindStringSubmatch(node.Value)
	if use == nil || use[0] != node.Value || use[0] == "$${var." || isTaggedString(node) {
		return "", false
	}
	return use[1], true
}

func isTaggedString(node *yaml.Node) bool {
	return node.Style&yaml.TaggedStyle != 0 && node.Tag == "!!str"
}

// spliced returns the map or list that a node stands for, or else the node itself.
func (v Vars) spliced(node *yaml.Node) *yaml.Node {
	for next := node; next != nil; {
		name, is := wholeVariable(next)
		if !is || v[name].fault != nil {
			break
		}
		if v[name].tree != nil {
			return onLine(v[name].tree, node.Line)
		}
		next = v[name].Scalar
	}
	return node
}

// onLine copies a tree to the line that uses it, which may be in another file.
func onLine(node *yaml.Node, line int) *yaml.Node {
	copied := *node
	copied.Line, copied.Content = line, yamlfile.Children(node)
	for i, child := range copied.Content {
		copied.Content[i] = onLine(child, line)
	}
	return &copied
}

// expandValue is expand where a map or a list may take the scalar's place.
func (r resolver) expandValue(file string, scalar *yaml.Node) (_ *yaml.Node, sensitive bool, _ error) {
	if tree := r.vars.spliced(scalar); tree != scalar {
		return tree, false, nil
	}
	return r.expand(file, scalar)
}
