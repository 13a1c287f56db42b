package manifest

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/suggest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// Vars are a manifest's variables.
type Vars map[string]Value

// varUse matches ${var.NAME}, and the escaped $${var. with no name.
var varUse = regexp.MustCompile(`\$\$\{var\.|\$\{var\.([^}]*)\}`)

// Escape returns text that expands to itself.
func Escape(text string) string { return strings.ReplaceAll(text, "${var.", "$${var.") }

// Expand replaces the variables in a scalar of a file. One that is a single
// variable takes that variable's type.
func (r Resolver) Expand(file string, scalar *yaml.Node) (expanded *yaml.Node, sensitive bool, err error) {
	return r.expand(file, scalar, nil)
}

func (r Resolver) expand(file string, scalar *yaml.Node, trail []string) (*yaml.Node, bool, error) {
	if !strings.Contains(scalar.Value, "${var.") {
		return scalar, false, nil
	}
	at := yamlfile.Position{File: file, Line: scalar.Line}
	var text strings.Builder
	var copied int
	var anySensitive bool
	for _, use := range varUse.FindAllStringSubmatchIndex(scalar.Value, -1) {
		text.WriteString(scalar.Value[copied:use[0]])
		if copied = use[1]; use[2] < 0 {
			text.WriteString("${var.")
			continue
		}
		name := scalar.Value[use[2]:use[3]]
		if err := r.Vars.check(at, name); err != nil {
			return nil, false, err
		}
		if slices.Contains(trail, name) {
			return nil, false, at.Errorf("variable %s is defined by itself", name)
		}
		value, sensitive, err := r.value(r.Vars[name], append(trail, name))
		if err != nil {
			return nil, false, err
		}
		if use[1]-use[0] == len(scalar.Value) {
			whole := *value
			whole.Line = scalar.Line
			return &whole, sensitive, nil
		}
		if text.WriteString(value.Value); text.Len() > maxExpansion {
			return nil, false, at.Errorf("with its variables expanded, this value is longer than the limit of %d MiB", maxExpansion>>20)
		}
		anySensitive = anySensitive || sensitive
	}
	return yamlfile.String(text.String()+scalar.Value[copied:], scalar.Line), anySensitive, nil
}

const maxExpansion = 1 << 20

func (v Vars) check(at yamlfile.Position, name string) error {
	if _, known := v[name]; known {
		return nil
	}
	return at.Errorf("unknown variable %q; define it under vars or with --var.%s", name, suggest.DidYouMean(name, slices.Sorted(maps.Keys(v))))
}

// checkVars reports the unknown variables in a tree that is expanded later.
func (d *decoder) checkVars(node *yaml.Node) {
	if d.readingVars {
		return
	}
	for _, use := range varUse.FindAllStringSubmatch(node.Value, -1) {
		if err := d.vars.check(d.at(node), use[1]); err != nil && use[0] != "$${var." && !d.settings.NamesOnly {
			d.add(err)
		}
	}
	for _, child := range node.Content {
		d.checkVars(child)
	}
}

// identityKeys say which releases a manifest has, and as whom to reach them.
var identityKeys = []string{"name", "namespace", "context", "enabled", "state", "needs", "labels", "impersonateServiceAccount", "keepResources", "keepHistory"}

// expand replaces the variables in a scalar of the manifest's own structure.
func (d *decoder) expand(key string, scalar *yaml.Node) (_ *yaml.Node, ok bool) {
	resolver := Resolver{Vars: d.vars, Lenient: d.settings.OnLeftOut != nil, OnLeftOut: d.settings.OnLeftOut}
	expanded, sensitive, err := resolver.Expand(d.file, scalar)
	name, _, _ := strings.Cut(strings.TrimPrefix(key, itemOf), ".")
	switch {
	case err == nil && sensitive:
		d.fail(d.at(scalar), "%s would show a sensitive variable; those can only be used in values, manifests and credentials", key)
	case err == nil:
		return expanded, true
	case !d.settings.NamesOnly || slices.Contains(identityKeys, name):
		d.add(err)
	}
	return nil, false
}

// expandAll is expand for a tree.
func (d *decoder) expandAll(key string, node *yaml.Node) (_ *yaml.Node, ok bool) {
	if node.Kind == yaml.ScalarNode {
		return d.expand(key, node)
	}
	expanded := *node
	expanded.Content = make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		if expanded.Content[i], ok = d.expandAll(key, child); !ok {
			return nil, false
		}
	}
	return &expanded, true
}
