package manifest

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// The variables that each release has of its own, unless the manifest defines them.
const (
	nameVar      = "release.name"
	namespaceVar = "release.namespace"
)

// A description is all that is written of one release. It is gathered before any of it is decoded,
// since an environment may change the name and the namespace that the earlier keys use.
type description struct {
	// key is the one of an environment's own release, as name or namespace/name.
	key   Located
	parts []namedPart
}

// A namedPart has the words by which a fault refers to it.
type namedPart struct {
	name string
	part
}

// readReleases reads the releases of the files, and then what the environments change and add.
func (d *decoder) readReleases(m *Manifest, roots, environments []part) {
	var described []description
	describe := func(i int, p namedPart) {
		if i == len(described) {
			described, m.Releases = append(described, description{}), append(m.Releases, Release{})
		}
		described[i].parts = append(described[i].parts, p)
		d.quietly(func() { m.Releases[i] = d.identify(m, described[i]) })
	}
	var listed bool
	for _, root := range roots {
		var items []item
		d.decodePart("releases", root.child("releases"), &items)
		for _, item := range items {
			describe(len(described), namedPart{itemOf + "releases", part(item)})
		}
		listed = listed || root.child("releases").node != nil
	}
	for _, environment := range environments {
		d.file = environment.file
		d.eachKey("an environment's releases", environment.child("releases").node, func(name, node *yaml.Node) {
			p := namedPart{name.Value, part{environment.file, d.vars.spliced(node)}}
			switch found, err := m.Find(name.Value); {
			case err == nil && yamlfile.IsNull(node):
			case err == nil:
				describe(indexOf(m.Releases, found), p)
			case !errors.Is(err, errNoSuchRelease):
				d.reject(name, "%v", err)
			case standsAlone(p.part):
				described = append(described, description{key: Located{name.Value, d.at(name)}})
				m.Releases = append(m.Releases, Release{})
				describe(len(described)-1, p)
			default:
				d.reject(name, "%v A release of this environment alone needs a chart or manifests.", err)
			}
			d.file = environment.file
		})
	}
	for i := range described {
		m.Releases[i] = d.readRelease(m, described[i])
	}
	m.forgetOwn()
	switch {
	case len(d.faults) > 0, listed:
	case len(m.elsewhere) > 0 && d.unchosen != nil:
		d.add(d.unchosen.needsEnvironment(m.At("releases").Errorf("only environments have releases")))
	case len(m.elsewhere)+len(m.Releases) == 0:
		d.fail(m.At("releases"), "the manifest needs a list of releases")
	}
}

// An item is one of a list, left to be decoded later.
type item part

func (i *item) decode(d *decoder, _ string, node *yaml.Node) { *i = item{d.file, node} }

// indexOf returns the index of r, which must point into releases.
func indexOf(releases []Release, r *Release) (i int) {
	for &releases[i] != r {
		i++
	}
	return i
}

// identify returns a release with its name, its namespace, its variables, and whether it is enabled.
func (d *decoder) identify(m *Manifest, described description) Release {
	defer func(vars Vars) { d.vars = vars }(d.vars)
	r := Release{Name: described.key.Text, State: Present, Enabled: true, Defaults: m.Defaults}
	r.comparing = d.settings.Comparing
	each := func(key string, target any) {
		for _, p := range described.parts {
			d.decodePart(key, p.child(key), target)
		}
	}
	namespace, name, qualified := strings.Cut(r.Name, "/")
	if qualified {
		r.Name = name
	}
	each("name", &r.Name)

	d.addReleaseVar(nameVar, r.Name)
	for _, defaults := range d.ownDefaults {
		d.decodePart("namespace", defaults.child("namespace"), &r.Namespace)
	}
	if r.Namespace = cmp.Or(r.Namespace, m.Defaults.Namespace); qualified {
		r.Namespace = namespace
	}
	each("namespace", &r.Namespace)

	d.addReleaseVar(namespaceVar, r.Namespace)
	each("enabled", &r.Enabled)
	r.Vars = d.vars
	return r
}

// addReleaseVar replaces the variables with a copy that has one of a release's.
func (d *decoder) addReleaseVar(name, text string) {
	if _, defined := d.written[name]; defined {
		return
	}
	d.vars = maps.Clone(d.vars)
	d.vars[name] = Variable{Value: Value{Scalar: yamlfile.String(Escape(text), 0)}}
	for _, dependent := range d.ownVars {
		delete(d.vars, dependent)
	}
	d.defineAll(d.ownVars)
}

// usesRelease reports whether a tree comes out differently for each release.
func (d *decoder) usesRelease(node *yaml.Node) bool { return d.uses(node, nameVar, namespaceVar) }

// readDefaults reads what of the defaults is the same for all releases, and keeps the rest for each.
func (d *decoder) readDefaults(m *Manifest, parts []part) {
	var all []part
	for _, p := range parts {
		defaults := p.child("defaults")
		if defaults.node == nil {
			continue
		}
		common := *d.vars.spliced(defaults.node)
		all = append(all, part{p.file, new(common)})
		if namespace := all[len(all)-1].child("namespace"); namespace.node != nil {
			d.namespaceAt = namespace.at()
		}
		if common.Kind == yaml.MappingNode {
			pairs := slices.Collect(slices.Chunk(yamlfile.Children(&common), 2))
			common.Content = slices.Concat(slices.DeleteFunc(pairs, func(pair []*yaml.Node) bool {
				return d.usesRelease(pair[1])
			})...)
		}
		d.decodePart("defaults", part{p.file, &common}, &m.Defaults)
	}
	if slices.ContainsFunc(all, func(p part) bool { return d.usesRelease(p.node) }) {
		d.ownDefaults = all
	}
}

func (d *decoder) readRelease(m *Manifest, described description) Release {
	r := d.identify(m, described)
	defer func(vars Vars) { d.vars = vars }(d.vars)
	d.vars = r.Vars
	for _, defaults := range d.ownDefaults {
		d.file = defaults.file
		d.fields("defaults", defaults.node, &r.Defaults, "namespace")
	}
	for _, p := range described.parts {
		d.file = p.file
		d.fields(p.name, p.node, &r, "name", "namespace")
		if r.At("chart").File == d.file {
			r.dir = d.dir()
		}
		r.Layers = append(r.Layers, r.Layer)
		r.Layer = Layer{}
	}
	if key := described.key; key.Text != "" {
		r.keys["name"] = cmp.Or(r.keys["name"], key.At)
		if strings.Contains(key.Text, "/") {
			r.keys["namespace"] = cmp.Or(r.keys["namespace"], key.At)
		}
	}
	return r
}
