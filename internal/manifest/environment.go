package manifest

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/suggest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// chooseEnvironments returns the chosen environment, after those that it extends.
func (d *decoder) chooseEnvironments(m *Manifest, roots []part) []part {
	parts := map[string][]part{}
	m.Environments = map[string]Environment{}
	for _, root := range roots {
		all := root.child("environments")
		d.file = root.file
		if all.node == nil || !d.expect(yaml.MappingNode, "environments", all.node) {
			continue
		}
		d.eachKey(all.node, func(name, node *yaml.Node) {
			var own Environment
			if !yamlfile.IsNull(node) {
				d.fields(name.Value, node, &own, "context", "vars", "defaults", "releases")
			}
			own.Extends = append(m.Environments[name.Value].Extends, own.Extends...)
			m.Environments[name.Value], parts[name.Value] = own, append(parts[name.Value], part{root.file, node})
		})
	}

	var chosen []part
	done := map[string]bool{}
	var visit func(name Located, trail []string)
	visit = func(name Located, trail []string) {
		switch names := slices.Sorted(maps.Keys(parts)); {
		case parts[name.Text] == nil:
			d.fail(name.At, "there is no environment %q; the manifest has [%s].%s", name.Text, strings.Join(names, ", "), suggest.DidYouMean(name.Text, names))
		case slices.Contains(trail, name.Text):
			d.fail(name.At, "extends forms a cycle: %s; remove one of them", strings.Join(append(trail, name.Text), " → "))
		case !done[name.Text]:
			for _, base := range m.Environments[name.Text].Extends {
				visit(base, append(trail, name.Text))
			}
			chosen, done[name.Text] = append(chosen, parts[name.Text]...), true
		}
	}
	if name := d.settings.Environment; name != "" {
		visit(Located{Text: name, At: yamlfile.Position{File: roots[0].file}}, nil)
	}
	return chosen
}

// readVars reads the variables of the parts, and then those of the command line.
func (d *decoder) readVars(m *Manifest, parts []part) {
	d.vars["env"] = Value{Scalar: yamlfile.String(d.settings.Environment, 0)}
	for i, p := range parts {
		parts[i] = p.child("vars")
	}
	for _, file := range d.settings.VarFiles {
		documents, err := yamlfile.Read(file)
		d.add(err)
		for _, document := range documents {
			parts = append(parts, part{file, document})
		}
	}

	winners := map[string]part{}
	for _, p := range parts {
		d.file = p.file
		if p.node != nil && d.expect(yaml.MappingNode, "vars", p.node) {
			d.eachKey(p.node, func(name, value *yaml.Node) {
				winners[name.Value] = (part{p.file, value})
				if name.Value == "env" {
					d.fail(d.at(name), "the variable env is the environment's name, and is set with -e")
				}
			})
		}
	}
	declared := slices.Sorted(maps.Keys(winners))
	for _, assignment := range d.settings.Vars {
		name, text, ok := strings.Cut(assignment, "=")
		if !ok || name == "" || name == "env" {
			d.fail(yamlfile.Position{File: "--var"}, "write NAME=VALUE, with any name but env")
		}
		if nearest, _ := suggest.Nearest(name, declared); nearest != name && suggest.Close(name, nearest) {
			m.Doubts = append(m.Doubts, "--var "+name+" is not one of the manifest's vars. Did you mean "+nearest+"?")
		}
		winners[name] = part{"--var", yamlfile.Typed(Escape(text))}
	}
	d.readingVars = true
	for _, name := range slices.Sorted(maps.Keys(winners)) {
		d.define(name, winners, nil)
	}
	d.readingVars = false
}

// define reads a variable after those that it uses, which a reference's path needs.
func (d *decoder) define(name string, written map[string]part, trail []string) {
	p, known := written[name]
	if _, defined := d.vars[name]; defined || !known {
		return
	}
	if slices.Contains(trail, name) {
		d.vars[name] = Value{fault: yamlfile.Position{File: p.file, Line: p.node.Line}.Errorf("variable %s is defined by itself", name)}
		return
	}
	varsIn(p.node, func(used string, _ *yaml.Node) { d.define(used, written, append(trail, name)) })
	if _, circular := d.vars[name]; circular {
		return
	}
	var value Value
	d.file = p.file
	fault := d.attempt(func() { value.decode(d, "variable "+name, p.node) })
	value.fault = fault
	if value.Scalar == nil && value.Reference == nil {
		value.Scalar = yamlfile.String("", 0) // Its fault has been reported, or will be.
	}
	d.vars[name] = value
}

// applyOverrides decodes each environment's changes over the releases they name.
func (d *decoder) applyOverrides(m *Manifest, environments []part) {
	for _, environment := range environments {
		overrides := environment.child("releases")
		d.file = overrides.file
		if overrides.node == nil || !d.expect(yaml.MappingNode, "an environment's releases", overrides.node) {
			continue
		}
		d.eachKey(overrides.node, func(name, node *yaml.Node) {
			if r, err := m.Find(name.Value); err != nil {
				d.fail(d.at(name), "%v", err)
			} else {
				d.decode(name.Value, node, reflect.ValueOf(r).Elem())
			}
		})
	}
}
