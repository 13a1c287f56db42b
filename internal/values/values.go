// Package values merges a release's layers of values as Helm does, and
// remembers where each key came from. It also reads a release's plain objects,
// which take variables in the same way.
package values

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Merged are the values that a release passes to its chart, as its layers are added.
type Merged struct{ release.Values }

// NewMerged starts from the deployed values, if the release reuses them.
func NewMerged(options release.Options, deployed map[string]any) *Merged {
	m := &Merged{release.Values{Tree: map[string]any{}, Sensitive: slices.Clone(options.SensitivePaths)}}
	if options.ReuseValues {
		m.Tree = diff.Clone(deployed)
		m.Sources = []release.ValueSource{{Place: "the live release"}}
	}
	return m
}

// Add merges the documents of a file over the values so far.
func (m *Merged) Add(file File, documents ...*yaml.Node) error {
	r := reader{File: file}
	for _, root := range documents {
		if root.Kind != yaml.MappingNode {
			return r.at(root).Errorf("values must be a map of keys, as in replicaCount: 2")
		}
		layer, err := r.readMap(nil, root)
		if err != nil {
			return err
		}
		overlay(m.Tree, layer)
	}
	m.Sources = append(m.Sources, r.sources...)
	m.Sensitive = append(m.Sensitive, r.sensitive...)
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
