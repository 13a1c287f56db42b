package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Choice says, beside their names, which releases to take.
type Choice struct {
	// Selector is the last one. The EarlierSelectors count only for a helmfile.
	Selector         string
	EarlierSelectors []string
	IncludeNeeds     bool
	// ValuesFiles, Set and SetString go over the values of the one chosen release.
	ValuesFiles, Set, SetString []string
}

// OverridesValues reports whether it has values.
func (c Choice) OverridesValues() bool { return len(c.ValuesFiles)+len(c.Set)+len(c.SetString) > 0 }

// A Listing is the releases of a source, as they were when it was read.
type Listing struct {
	*manifest.Manifest
	// Label names the files. It is "" if none were read.
	Label string

	source Source
}

// Empty returns the listing of no files.
func (s Source) Empty() Listing { return Listing{Manifest: &manifest.Manifest{}, source: s} }

// Title names the files and their environment, if there are any.
func (l Listing) Title() []string {
	return slices.DeleteFunc([]string{l.Label, l.source.Environment}, func(word string) bool { return word == "" })
}

// Selected returns the chosen releases, for a command that reads no values. If the user
// named a namespace, only those in it are meant.
func (l Listing) Selected(names []string) ([]manifest.Release, error) {
	releases, err := l.Select(names, l.source.Selector)
	namespace := l.source.Namespace
	if err != nil || namespace == "" {
		return releases, err
	}
	releases = slices.DeleteFunc(releases, func(r manifest.Release) bool { return r.Namespace != namespace })
	if len(releases) == 0 {
		return nil, fmt.Errorf("none of the chosen releases is in namespace %s; "+
			"leave out -n, or choose an environment with -e", namespace)
	}
	return releases, nil
}

// Choose returns the chosen releases, with the choice's values on top.
func (l Listing) Choose(names []string) ([]manifest.Release, error) {
	s := l.source
	releases, err := l.Select(names, s.Selector)
	inNamespace := func(r manifest.Release) bool { return r.Namespace == s.Namespace }
	if s.Namespace != "" && len(releases) > 0 && !slices.ContainsFunc(releases, inNamespace) {
		s.Warn("-n " + s.Namespace + " has no effect, since the manifest names the namespace of each release")
	}
	if err == nil {
		err = s.addValues(releases)
	}
	if err == nil && s.IncludeNeeds {
		releases = l.WithNeeds(releases)
	}
	return releases, err
}

// addValues gives the values, if there are any, to the one chosen release.
func (c Choice) addValues(releases []manifest.Release) error {
	if !c.OverridesValues() {
		return nil
	}
	if len(releases) != 1 || !releases[0].Source.Given() {
		return errors.New("--values, --set and --set-string need exactly one release, with a chart; name it")
	}
	layer := manifest.Layer{SetFlags: c.Set, SetStringFlags: c.SetString}
	for _, path := range c.ValuesFiles {
		layer.ValuesFiles = append(layer.ValuesFiles, manifest.File{Path: release.Path(path)})
	}
	releases[0].Layers = append(slices.Clip(releases[0].Layers), layer)
	return nil
}

// Named returns releases that need not be listed. The listing still says where its own live, and how
// to treat them. If the user named a namespace, only a release in it is meant.
func (l Listing) Named(names []string) (releases []manifest.Release, _ error) {
	for _, name := range names {
		if namespace := l.source.Namespace; namespace != "" && !strings.Contains(name, "/") {
			name = namespace + "/" + name
		}
		found, err := l.FindOrAssume(name, cmp.Or(l.Defaults.Namespace, l.source.DefaultNamespace(l.Context)))
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(releases, func(r manifest.Release) bool { return r.ID() == found.ID() }) {
			releases = append(releases, found)
		}
	}
	return releases, nil
}

// Lacks reports whether files were read, and do not describe a release that may yet be installed.
func (l Listing) Lacks(name string) bool {
	_, unlisted := l.Find(name)
	_, invalid := l.FindOrAssume(name, "default")
	return l.Label != "" && unlisted != nil && invalid == nil
}

// Live returns an installed release with the options that the listing gives it, or else with the default ones.
func (l Listing) Live(id release.ID) release.Spec {
	if r, err := l.Find(id.String()); err == nil {
		spec := r.Spec()
		spec.Absent, spec.Needs = false, nil
		return spec
	}
	return release.Spec{ID: id, Options: release.DefaultOptions()}
}

// LiveInFull is Live for an upgrade. It reads the files again, since a listing of names
// lacks the options whose variables have no value.
func (l Listing) LiveInFull(id release.ID) (release.Spec, error) {
	if l.Lacks(id.String()) || l.Label == "" {
		return l.Live(id), nil
	}
	m, err := l.source.Read(Mode{Isolate: true})
	if err != nil {
		return release.Spec{}, err
	}
	if m.Context != l.Context {
		return release.Spec{}, fmt.Errorf("the context of %s has changed; leave, and run the command again", l.Label)
	}
	l.Manifest = m
	spec := l.Live(id)
	return spec, spec.Fault
}
