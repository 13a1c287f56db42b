package manifest

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/suggest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// Vars are a manifest's variables.
type Vars map[string]Variable

// varUse matches ${var.NAME}, and the escaped $${var. with no name.
var varUse = regexp.MustCompile(`\$\$\{var\.|\$\{var\.([^}]*)\}`)

// Escape returns text that expands to itself.
func Escape(text string) string { return strings.ReplaceAll(text, "${var.", "$${var.") }

// expand replaces the variables in a scalar of a file. One that is a single
// variable takes that variable's type, unless it is tagged !!str.
func (r resolver) expand(file string, scalar *yaml.Node) (_ *yaml.Node, anySensitive bool, _ error) {
	if !strings.Contains(scalar.Value, "${var.") {
		return scalar, false, nil
	}
	at := yamlfile.Position{File: file, Line: scalar.Line}
	var text strings.Builder
	var copied int
	for _, use := range varUse.FindAllStringSubmatchIndex(scalar.Value, -1) {
		text.WriteString(scalar.Value[copied:use[0]])
		copied = use[1]
		if use[2] < 0 {
			text.WriteString("${var.")
			continue
		}
		name := scalar.Value[use[2]:use[3]]
		if err := r.vars.check(at, name); err != nil {
			return nil, false, err
		}
		if r.vars[name].tree != nil {
			return nil, false, at.Errorf(
				"variable %s is a map or a list, which cannot be part of a text, a key, or a value of a set map", name)
		}
		value, sensitive, err := r.value(r.vars[name].Value)
		if err != nil {
			return nil, false, err
		}
		if use[1]-use[0] == len(scalar.Value) && !isTaggedString(scalar) {
			whole := *value
			whole.Line = scalar.Line
			return &whole, sensitive, nil
		}
		if yamlfile.IsNull(value) {
			continue
		}
		if text.WriteString(value.Value); text.Len() > maxExpansion {
			return nil, false, at.Errorf("with its variables expanded, this value is longer than the limit of %d MiB",
				maxExpansion>>20)
		}
		anySensitive = anySensitive || sensitive
	}
	return yamlfile.String(text.String()+scalar.Value[copied:], scalar.Line), anySensitive, nil
}

const maxExpansion = 1 << 20

func (v Vars) check(at yamlfile.Position, name string) error {
	switch variable, known := v[name]; {
	case variable.unchosen != nil:
		return variable.unchosen.needsEnvironment(at.Errorf("only environments define the variable %s", name))
	case known:
		return nil
	case name == nameVar || name == namespaceVar:
		return at.Errorf("%s has a value only in a release and in defaults, and not in what gives it that value", name)
	default:
		return at.Errorf("unknown variable %q; define it under vars or with --var.%s",
			name, suggest.DidYouMean(name, slices.Sorted(maps.Keys(v))))
	}
}

// lack returns why a variable has no value, as far as that is known without reading it.
func (v Vars) lack(at yamlfile.Position, name string) error {
	return cmp.Or(v.check(at, name), v[name].fault)
}

// varsIn calls visit for each variable that a tree uses.
func varsIn(node *yaml.Node, visit func(name string, user *yaml.Node)) {
	for _, use := range varUse.FindAllStringSubmatch(node.Value, -1) {
		if use[0] != "$${var." {
			visit(use[1], node)
		}
	}
	for _, child := range yamlfile.Children(node) {
		varsIn(child, visit)
	}
}

// checkVars reports the unknown variables in a tree that is expanded later.
func (d *decoder) checkVars(node *yaml.Node) {
	if !d.readingVars && !d.settings.NamesOnly {
		varsIn(node, func(name string, user *yaml.Node) { d.addUnresolved(d.vars.check(d.at(user), name)) })
	}
}

// addUnresolved records that a variable has no value, if there is such an error.
func (d *decoder) addUnresolved(err error) {
	if err != nil {
		d.add(err)
		d.unresolved = append(d.unresolved, err)
	}
}

func (d *decoder) resolver(from release.Reader) resolver {
	return resolver{Reader: from, vars: d.vars, files: d.settings.Files, comparing: d.settings.Comparing}
}

// expand replaces the variables in a scalar of the manifest's own structure.
func (d *decoder) expand(key string, scalar *yaml.Node) (_ *yaml.Node, ok bool) {
	from := release.Reader{Lenient: d.settings.OnLeftOut != nil, OnLeftOut: d.settings.OnLeftOut}
	d.noteEnv(scalar)
	expanded, sensitive, err := d.resolver(from).expand(d.file, scalar)
	switch {
	case err != nil:
		d.addUnresolved(err)
	case sensitive:
		d.reject(scalar, "%s would show a sensitive variable; those can only be used in values, manifests and credentials",
			key)
	default:
		return expanded, true
	}
	return nil, false
}

// expandAll is expand for a tree.
func (d *decoder) expandAll(key string, node *yaml.Node) (_ *yaml.Node, ok bool) {
	if node = d.vars.spliced(node); node.Kind == yaml.ScalarNode {
		return d.expand(key, node)
	}
	expanded := *node
	expanded.Content = yamlfile.Children(node)
	for i, child := range expanded.Content {
		if expanded.Content[i], ok = d.expandAll(key, child); !ok {
			return nil, false
		}
	}
	return &expanded, true
}
