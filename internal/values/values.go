// Package values merges a release's layers of values as Helm does, and
// remembers where each key came from.
package values

import (
	"errors"
	"io/fs"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// Merged are the values that a release passes to its chart.
type Merged struct {
	Tree map[string]any
	// Sources lists where keys were set, later over earlier.
	Sources []plan.ValueSource
	// Sensitive are the paths that the manifest declares secret.
	Sensitive []diff.Path
}

// Merge reads and merges a release's values, and reports all their faults.
func Merge(r *manifest.Release) (*Merged, error) {
	m := &Merged{Tree: map[string]any{}, Sensitive: slices.Clone(r.SensitivePaths)}
	var errs []error
	for _, file := range r.ValuesFiles {
		errs = append(errs, m.addFile(file))
	}
	if r.Values.Node != nil {
		errs = append(errs, m.addDocument(r.Values.File, r.Values.Node))
	}
	for _, entry := range r.Set {
		errs = append(errs, m.assign(entry, typed))
	}
	for _, entry := range r.SetString {
		errs = append(errs, m.assign(entry, asString))
	}
	for _, entry := range r.SetSensitive {
		errs = append(errs, m.assign(entry, sensitive))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Merged) addFile(file manifest.File) error {
	documents, err := yamlfile.Read(file.Path)
	if errors.Is(err, fs.ErrNotExist) && file.Optional {
		return nil
	}
	for _, document := range documents {
		err = errors.Join(err, m.addDocument(file.Path, document))
	}
	return err
}

func (m *Merged) addDocument(file string, root *yaml.Node) error {
	if root.Kind != yaml.MappingNode {
		return yamlfile.Position{File: file, Line: root.Line}.Errorf("values must be a map of keys, as in replicaCount: 2")
	}
	layer, err := m.readMap(file, nil, root)
	if err != nil {
		return err
	}
	overlay(m.Tree, layer)
	return nil
}

// overlay merges maps and replaces everything else, nulls included: Helm
// applies those to the chart's defaults later.
func overlay(base, layer map[string]any) {
	for key, value := range layer {
		below, baseIsMap := base[key].(map[string]any)
		if above, isMap := value.(map[string]any); isMap && baseIsMap {
			overlay(below, above)
		} else {
			base[key] = value
		}
	}
}
