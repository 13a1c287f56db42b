package manifest

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/suggest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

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
		d.eachKey("vars", p.node, func(name, value *yaml.Node) {
			winners[name.Value] = part{p.file, value}
			if name.Value == "env" {
				d.reject(name, "the variable env is the environment's name, and is set with -e")
			}
		})
	}
	declared := slices.Sorted(maps.Keys(winners))
	for _, assignment := range d.settings.Vars {
		name, text, ok := strings.Cut(assignment, "=")
		if !ok || name == "" || name == "env" {
			d.fail(yamlfile.Position{File: "--var"}, "write NAME=VALUE, with any name but env")
		}
		if nearest, _ := suggest.Nearest(name, declared); nearest != name && suggest.Close(name, nearest) {
			m.Warnings = append(m.Warnings, "--var "+name+" is not one of the manifest's vars. Did you mean "+nearest+"?")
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
		d.vars[name] = Value{fault: p.at().Errorf("variable %s is defined by itself", name)}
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
