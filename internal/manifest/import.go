package manifest

import (
	"errors"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/values"
)

// An Import is a release that a file of another format describes.
type Import struct {
	release.Spec
	// Enabled says that the environment has it, and Selected that the selectors match it.
	Enabled, Selected bool
	// Requires are those of its Needs that it cannot do without. The others only come first.
	Requires []release.ID
	Pin      release.Pin
}

// Of returns a manifest of releases that have been read, ordered and selected elsewhere, so that
// commands can find and choose them as any others.
func Of(imports []Import, environments []string) *Manifest {
	m := &Manifest{imported: true, Environments: map[string]Environment{}}
	for _, name := range environments {
		m.Environments[name] = Environment{}
	}
	for _, i := range imports {
		r := Release{Name: i.Name, State: Present, Enabled: i.Enabled, After: i.Requires, Source: i.Chart, imported: &i}
		r.Namespace = i.Namespace
		if i.Absent {
			r.State = Absent
		}
		if r.Enabled {
			m.Releases = append(m.Releases, r)
		} else {
			m.Disabled = append(m.Disabled, r)
		}
	}
	return m
}

func (r *Release) importedSpec() release.Spec {
	spec := r.imported.Spec
	if len(r.Layers) > 0 {
		spec.Content = layered{spec.Content, r}
	}
	return spec
}

// layered is imported content with a release's layers on top.
type layered struct {
	release.Content
	over *Release
}

func (l layered) ReadValues(from release.Reader, deployed map[string]any) (*release.Values, error) {
	below, err := l.Content.ReadValues(from, deployed)
	m := merger{&values.Merged{Values: *below}, l.over.resolver(from)}
	return &m.Values, errors.Join(err, m.addLayers(l.over.Layers))
}
