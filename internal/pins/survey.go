// Package pins changes the versions that a manifest or a helmfile gives its releases, and no other character.
//
// A version may come through anchors, variables, layers and templates. Rather than follow those a second time,
// it asks the readers: it puts a mark in each place that looks like the version, reads the files so, and sees
// which mark each release gets (trace.go). Reading them once more proves an edit (draft.go).
package pins

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/helmfile"
	"github.com/kubectlrelease/kubectl-release/internal/source"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A Survey is the versions of all releases in all environments.
type Survey struct {
	// Pins are known by their index.
	Pins []source.Pinned
	// Environments are those that were read. Base is among them if the files have a meaning as they stand.
	Environments []string
	Chosen, Base string
	// Unread says which environments could not be read. No edit can then be proved.
	Unread error

	source source.Source
	files  *fileCache
}

// Read surveys a source, whichever environment and releases it chooses.
func Read(from source.Source) (*Survey, error) {
	from.Outputs = helmfile.NewOutputs()
	s := &Survey{source: from, files: &fileCache{byPath: map[string]*file{}}}
	from.Reader = s.files.with(nil)
	from.Choice = source.Choice{}
	names, _, err := from.Environments()
	if err != nil && !from.IsHelmfile() {
		return nil, err
	}
	s.Chosen, s.Base = from.MeantEnvironment()
	var faults []error
	for _, from.Environment = range slices.Compact(slices.Sorted(slices.Values(append(names, s.Chosen, s.Base)))) {
		pins, err := from.Pins()
		switch {
		case err == nil:
			s.Pins, s.Environments = append(s.Pins, pins...), append(s.Environments, from.Environment)
		case from.Environment == s.Chosen && (s.Chosen != s.Base || len(names) == 0):
			return nil, err
		case from.Environment != s.Base:
			faults = append(faults, fmt.Errorf("in environment %s: %w", from.Environment, err))
		}
	}
	if s.Unread = errors.Join(faults...); s.Environments == nil {
		_, err := s.Source(s.Base).Pins()
		return nil, cmp.Or(s.Unread, err)
	}
	return s, nil
}

// Source returns the surveyed source in an environment, with its files as they were then.
func (s *Survey) Source(environment string) source.Source {
	in := s.source
	in.Environment, in.Reader = environment, s.files.with(nil)
	return in
}

// reread returns the pins that a reader's files give. They must be those of the same releases.
func (s *Survey) reread(files yamlfile.Reader, outputs helmfile.Outputs) (all []source.Pinned, _ error) {
	in := s.source
	in.Reader, in.Outputs = files, outputs
	for _, in.Environment = range s.Environments {
		pins, err := in.Pins()
		if err != nil {
			return nil, err
		}
		all = append(all, pins...)
	}
	if !slices.EqualFunc(all, s.Pins, func(a, b source.Pinned) bool {
		return a.Release == b.Release && a.Environment == b.Environment && a.Enabled == b.Enabled
	}) {
		return nil, errors.New("the files then describe other releases")
	}
	return all, nil
}

// Same reports whether two pins are one release's in two environments, which may name and place it differently.
func (s *Survey) Same(i, j int) bool {
	a, b := &s.Pins[i], &s.Pins[j]
	switch {
	case a.Environment == b.Environment, path.Base(a.Chart) != path.Base(b.Chart):
		return false
	case a.Release == b.Release:
		return true
	case a.NamedAt != b.NamedAt:
		return false
	}
	// A loop, or a file of one line, gives several releases one place.
	onlyPair := func(alike func(source.Pinned) bool) bool {
		var count int
		for _, p := range s.Pins {
			if (p.Environment == a.Environment || p.Environment == b.Environment) && p.NamedAt == a.NamedAt && alike(p) {
				count++
			}
		}
		return count == 2
	}
	return onlyPair(func(source.Pinned) bool { return true }) ||
		a.Release.Name == b.Release.Name && onlyPair(func(p source.Pinned) bool { return p.Release.Name == a.Release.Name })
}
