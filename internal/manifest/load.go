package manifest

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// Settings are what reading a manifest needs from outside it.
type Settings struct {
	// DefaultNamespace returns the namespace of releases that name none, given
	// the manifest's context.
	DefaultNamespace func(context string) string
	// SkipFiles leaves out the check that charts and values files exist, for
	// commands that do not read them.
	SkipFiles bool
}

// Parse reads and checks the manifest called file. Relative paths in it start
// from that file's folder.
func Parse(file string, r io.Reader, settings Settings) (*Manifest, error) {
	documents, err := yamlfile.Parse(file, r)
	if err != nil {
		return nil, err
	}
	d := &decoder{file: file, dir: filepath.Dir(file), defaults: Defaults{Options: DefaultOptions()}}
	switch {
	case len(documents) == 0:
		return nil, yamlfile.Position{File: file}.Errorf("the manifest is empty; it needs a list of releases")
	case len(documents) > 1:
		return nil, d.at(documents[1]).Errorf("a manifest is one YAML document; put all releases in one list")
	}

	m := d.manifest(documents[0])
	if m.Defaults.Namespace == "" {
		m.Defaults.Namespace = settings.DefaultNamespace(m.Context)
	}
	d.check(m)
	if !settings.SkipFiles {
		d.checkFiles(m)
	}
	d.order(m)
	if len(d.faults) > 0 {
		return nil, d.report()
	}
	return m, nil
}

func (d *decoder) manifest(root *yaml.Node) *Manifest {
	var m Manifest
	if !d.expect(yaml.MappingNode, "the manifest", root) {
		return &m
	}
	// Releases start from the defaults, wherever in the file those stand.
	for key, value := range yamlfile.Pairs(root) {
		if key.Value == "defaults" {
			d.decode(key.Value, value, reflect.ValueOf(&d.defaults).Elem())
		}
	}
	m.Defaults = d.defaults
	d.fields("the manifest", root, &m)
	return &m
}

// report joins the faults in the order of the file, each once.
func (d *decoder) report() error {
	slices.SortStableFunc(d.faults, func(a, b *yamlfile.Error) int { return cmp.Compare(a.Line, b.Line) })
	var errs []error
	seen := map[yamlfile.Error]bool{}
	for _, fault := range d.faults {
		if !seen[*fault] {
			errs, seen[*fault] = append(errs, fault), true
		}
	}
	return errors.Join(errs...)
}
