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
			m.overriddenLabels = append(m.overriddenLabels, labelKeys(part{root.file, node}.child("releases"))...)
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

// labelKeys returns the keys of the labels in an environment's releases.
func labelKeys(overrides part) []string {
	var keys []string
	for _, release := range overrides.keys() {
		keys = append(keys, overrides.child(release).child("labels").keys()...)
	}
	return keys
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
