package manifest

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// Settings are what reading a manifest needs from outside it.
type Settings struct {
	// Environment is the one to apply, if any.
	Environment string
	// VarFiles and Vars override the manifest's variables, in this order. Each of
	// Vars is NAME=VALUE.
	VarFiles, Vars []string
	// DefaultNamespace returns the namespace of releases that name none, given
	// the manifest's context.
	DefaultNamespace func(context string) string
	// NamesOnly is for commands that read neither charts nor values: what those
	// need may be missing.
	NamesOnly bool
	// Isolate makes a missing file, or a variable without a value, the fault of the release
	// that uses it, and not of the whole manifest.
	Isolate bool
	// OnLeftOut, if set, lets a placeholder stand in for a reference that cannot
	// be read, and is told of it.
	OnLeftOut func(what string)
	// Comparing gives each such reference a placeholder of its own, and a name that has no line in it.
	Comparing bool
	// Files reads the files that variables come from.
	Files yamlfile.Reader
}

// A Source is one file of a manifest. Relative paths in it start from its folder.
type Source struct {
	Name    string
	Content []byte
}

// A part is a node of one of the files.
type part struct {
	file string
	node *yaml.Node
}

// child returns the value of one of the part's keys, whose node may be nil.
func (p part) child(name string) part { return part{p.file, yamlfile.Child(p.node, name)} }

func (p part) at() yamlfile.Position { return yamlfile.Position{File: p.file, Line: p.node.Line} }

// keysIn returns the keys of a node, if it is a map.
func keysIn(node *yaml.Node) []string {
	var keys []string
	if node != nil && node.Kind == yaml.MappingNode {
		for key := range yamlfile.Pairs(node) {
			keys = append(keys, key.Value)
		}
	}
	return keys
}

// Parse reads and checks the files as one manifest.
func Parse(sources []Source, settings Settings) (*Manifest, error) {
	d := newDecoder(settings)
	var roots []part
	for _, source := range sources {
		if root := d.root(source); root != nil {
			roots = append(roots, part{source.Name, root})
		}
	}
	if len(d.faults) > 0 {
		return nil, d.report()
	}

	m := &Manifest{Defaults: Defaults{Options: release.DefaultOptions()}}
	environments := d.chooseEnvironments(m, roots)
	if len(d.faults) > 0 && settings.Environment != "" && environments == nil {
		return nil, d.report()
	}
	d.unchosen = d.newMissingEnvironment(m)
	d.readVars(m, roots, environments)
	d.readSettings(m, roots, environments)
	if m.Defaults.Namespace == "" {
		m.Defaults.Namespace = settings.DefaultNamespace(m.Context)
	}
	d.readReleases(m, roots, environments)

	d.check(m)
	if !settings.NamesOnly {
		d.checkFiles(m)
	}
	d.order(m)
	if len(d.faults) > 0 {
		return nil, d.report()
	}
	return m, nil
}

func (d *decoder) root(source Source) *yaml.Node {
	d.file = source.Name
	whole := yamlfile.Position{File: source.Name}
	documents, err := yamlfile.Parse(source.Name, source.Content)
	var root *yaml.Node
	if len(documents) > 0 {
		root = documents[0]
	}
	switch other := recognise(source.Name, root, keysOf(reflect.TypeFor[Manifest]())); {
	case other != "":
		d.fail(whole, "this is not a manifest of releases but seems to be %s", other)
	case err != nil:
		d.add(err)
	case root == nil:
		d.fail(whole, "the manifest is empty; it needs a list of releases")
	case len(documents) > 1:
		d.reject(documents[1], "a manifest is one YAML document; put all releases in one list, or give several files with -f")
	case d.expect(yaml.MappingNode, "the manifest", root):
		return root
	}
	return nil
}

// decodePart is decode for a part, which may be absent.
func (d *decoder) decodePart(key string, p part, target any) {
	if p.node != nil {
		d.file = p.file
		d.decode(key, p.node, target)
	}
}

// readSettings reads all but the releases, each file and environment over the last.
func (d *decoder) readSettings(m *Manifest, roots, environments []part) {
	for _, root := range roots {
		var own Manifest
		d.file = root.file
		d.fields("the manifest", root.node, &own, "varFiles", "vars", "defaults", "releases", "environments")
		if own.APIVersion != "" && own.APIVersion != APIVersion {
			d.fail(own.At("apiVersion"), "apiVersion %q is not %s, the only one that this version reads",
				own.APIVersion, APIVersion)
		}
		for key, pair := range map[string][2]string{"name": {m.Name, own.Name}, "context": {m.Context, own.Context}} {
			if pair[0] != "" && pair[1] != "" && pair[0] != pair[1] {
				d.fail(own.At(key), "%s is %q here and %q in an earlier file; the files of one run must agree",
					key, pair[1], pair[0])
			}
		}
		m.Name = cmp.Or(m.Name, own.Name)
		m.Context = cmp.Or(m.Context, own.Context)
		m.Repositories = append(m.Repositories, own.Repositories...)
		if m.Namespaces == nil {
			m.Namespaces = map[string]release.Namespace{}
			m.Origin = own.Origin
		}
		for name, namespace := range own.Namespaces {
			d.checkNamespace(own.At("namespaces"), name)
			m.Namespaces[name] = namespace
		}
	}
	for _, environment := range environments {
		d.decodePart("context", environment.child("context"), &m.Context)
		d.addNamespaces(m, environment.child("namespaces"))
	}
	d.readDefaults(m, slices.Concat(roots, environments))
	m.Owner, m.Environment = m.Name, d.settings.Environment
	if m.Name != "" && d.settings.Environment != "" {
		m.Owner += "/" + d.settings.Environment
	}
}

// report joins the faults in the order of the files, each once.
func (d *decoder) report() error {
	slices.SortStableFunc(d.faults, func(a, b *yamlfile.Error) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	var errs []error
	seen := map[yamlfile.Error]bool{}
	for _, fault := range d.faults {
		switch {
		case seen[*fault]:
		case d.unchosen != nil && d.unchosen.faults[fault]:
			errs = append(errs, d.unchosen.needsEnvironment(fault))
		default:
			errs = append(errs, fault)
		}
		seen[*fault] = true
	}
	return errors.Join(errs...)
}
