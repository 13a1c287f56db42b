package manifest

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/suggest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// chooseEnvironments returns the chosen environment, after those that it extends.
func (d *decoder) chooseEnvironments(m *Manifest, roots []part) []part {
	parts := map[string][]part{}
	m.Environments, m.elsewhere = map[string]Environment{}, map[string][]string{}
	for _, root := range roots {
		d.file = root.file
		d.eachKey("environments", root.child("environments").node, func(name, node *yaml.Node) {
			var own Environment
			if !yamlfile.IsNull(node) {
				d.fields(name.Value, node, &own, "context", "varFiles", "vars", "namespaces", "defaults", "releases")
			}
			releases := part{root.file, node}.child("releases")
			m.overriddenLabels = append(m.overriddenLabels, labelKeys(releases)...)
			m.noteElsewhere(name.Value, releases)
			own.Extends = append(m.Environments[name.Value].Extends, own.Extends...)
			m.Environments[name.Value] = own
			parts[name.Value] = append(parts[name.Value], part{root.file, node})
		})
	}

	var chosen []part
	done := map[string]bool{}
	var visit func(name Located, trail []string)
	visit = func(name Located, trail []string) {
		switch names := slices.Sorted(maps.Keys(parts)); {
		case parts[name.Text] == nil:
			d.fail(name.At, "there is no environment %q; the manifest has [%s].%s",
				name.Text, strings.Join(names, ", "), suggest.DidYouMean(name.Text, names))
		case slices.Contains(trail, name.Text):
			d.fail(name.At, "extends forms a cycle: %s; remove one of them", strings.Join(append(trail, name.Text), " → "))
		case !done[name.Text]:
			for _, base := range m.Environments[name.Text].Extends {
				visit(base, append(trail, name.Text))
			}
			chosen = append(chosen, parts[name.Text]...)
			done[name.Text] = true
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
	for _, name := range keysIn(overrides.node) {
		keys = append(keys, keysIn(overrides.child(name).child("labels").node)...)
	}
	return keys
}

// addNamespaces lays an environment's namespaces over the manifest's, label by label.
func (d *decoder) addNamespaces(m *Manifest, p part) {
	var own map[string]release.Namespace
	if d.attemptIf(d.settings.NamesOnly, func() { d.decodePart("namespaces", p, &own) }) != nil {
		return
	}
	merge := func(below, above map[string]string) map[string]string {
		if len(above) == 0 {
			return below
		}
		return labels.Merge(below, above)
	}
	for name, above := range own {
		d.checkNamespace(p.at(), name)
		below := m.Namespaces[name]
		m.Namespaces[name] = release.Namespace{
			Labels: merge(below.Labels, above.Labels), Annotations: merge(below.Annotations, above.Annotations),
		}
	}
}
