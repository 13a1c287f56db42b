package manifest

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/suggest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// writtenVars returns where each variable is last defined by the parts, and by the command line's files.
func (d *decoder) writtenVars(parts []part) map[string]part {
	d.vars["env"] = Variable{Value: Value{Scalar: yamlfile.String(d.settings.Environment, 0)}}
	var sets []part
	for _, p := range parts {
		sets = append(append(sets, d.readVarFiles(p)...), p.child("vars"))
	}
	for _, file := range d.settings.VarFiles {
		documents, err := d.varFile(file)
		d.add(err)
		sets = append(sets, documents...)
	}

	winners := map[string]part{}
	for _, p := range sets {
		d.file = p.file
		d.eachKey("vars", p.node, func(name, value *yaml.Node) {
			winners[name.Value] = part{p.file, value}
			if name.Value == "env" {
				d.reject(name, "the variable env is the environment's name, and is set with -e")
			}
		})
	}
	return winners
}

// readVars reads the variables of the files and the environments, and then those of the command line.
func (d *decoder) readVars(m *Manifest, roots, environments []part) {
	d.written = d.writtenVars(slices.Concat(roots, environments))
	declared := slices.Sorted(maps.Keys(d.written))
	for _, assignment := range d.settings.Vars {
		name, text, ok := strings.Cut(assignment, "=")
		if !ok || name == "" || name == "env" {
			d.fail(yamlfile.Position{File: "--var"}, "write NAME=VALUE, with any name but env")
		}
		if nearest, _ := suggest.Nearest(name, declared); nearest != name && suggest.Close(name, nearest) {
			m.Warnings = append(m.Warnings, "--var "+name+" is not one of the manifest's vars. Did you mean "+nearest+"?")
		}
		d.written[name] = part{"--var", yamlfile.Typed(Escape(text))}
	}
	d.declareUnchosen(roots)
	names := slices.Sorted(maps.Keys(d.written))
	d.defineAll(names)
	d.ownVars = slices.DeleteFunc(names, func(name string) bool { return !d.usesRelease(d.written[name].node) })
}

func (d *decoder) defineAll(names []string) {
	d.readingVars = true
	for _, name := range names {
		d.define(name, nil)
	}
	d.readingVars = false
}

// define reads a variable after those that it uses, which a reference's path needs.
func (d *decoder) define(name string, trail []string) {
	p, known := d.written[name]
	if _, defined := d.vars[name]; defined || !known {
		return
	}
	if slices.Contains(trail, name) {
		d.vars[name] = Variable{Value: Value{fault: p.at().Errorf("variable %s is defined by itself", name)}}
		return
	}
	varsIn(p.node, func(used string, _ *yaml.Node) { d.define(used, append(trail, name)) })
	if _, circular := d.vars[name]; circular {
		return
	}
	var value Variable
	d.file = p.file
	fault := d.attempt(func() { value.decode(d, "variable "+name, p.node) })
	value.fault = fault
	if value.Scalar == nil && value.Reference == nil && value.tree == nil {
		value.Scalar = yamlfile.String("", 0) // Its fault has been reported, or will be.
	}
	d.vars[name] = value
}

// uses reports whether a tree uses one of these built-in variables, directly or through others.
func (d *decoder) uses(node *yaml.Node, names ...string) (found bool) {
	seen := map[string]bool{}
	var visit func(name string, _ *yaml.Node)
	visit = func(name string, _ *yaml.Node) {
		if p, written := d.written[name]; !written {
			found = found || slices.Contains(names, name)
		} else if !seen[name] {
			seen[name] = true
			varsIn(p.node, visit)
		}
	}
	varsIn(node, visit)
	return found
}
