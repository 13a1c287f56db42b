package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

// Environments returns the manifest's environments, and whether it has a meaning without one.
func (s Source) Environments() (names []string, standsAlone bool, _ error) {
	s.Environment = ""
	m, err := s.Read(Mode{NamesOnly: true, OnLeftOut: func(string) {}})
	if unchosen, is := errors.AsType[*manifest.NoEnvironmentError](err); is {
		return unchosen.Environments, false, nil
	}
	if faulty, is := errors.AsType[*helmfileError](err); is && len(faulty.environments) > 0 {
		return faulty.environments, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	names = slices.Sorted(maps.Keys(m.Environments))
	// A helmfile often needs the values of an environment. If it works without -e, it lists default among them.
	return names, !s.IsHelmfile() || len(names) == 0, nil
}

// LacksEnvironment reports whether the manifest is sound, and does not have the chosen environment.
func (s Source) LacksEnvironment() bool {
	names, _, err := s.Environments()
	chosen := s.Environment
	return err == nil && chosen != "" && !slices.Contains(names, chosen) && (chosen != "default" || !s.IsHelmfile())
}

// eachEnvironment visits the manifest in the environment of -e, or else as it
// stands, if it has a meaning so, and in every environment. It reports each fault once.
func (s Source) eachEnvironment(mode Mode, visit func(label string, m *manifest.Manifest) error) error {
	environments := []string{s.Environment}
	if s.Environment == "" {
		names, standsAlone, err := s.Environments()
		if err != nil {
			_, all := s.Read(mode)
			return cmp.Or(all, err)
		}
		if environments = names; standsAlone {
			environments = slices.Insert(names, 0, "")
		}
	}
	var errs []error
	seen := map[string]bool{}
	for _, environment := range environments {
		in, label := s, s.Label()
		in.Environment = environment
		if environment != "" {
			label = "environment " + environment
		}
		m, err := in.Read(mode)
		if err == nil {
			err = visit(label, m)
		}
		if _, unchosen := errors.AsType[*manifest.NoEnvironmentError](err); err == nil || unchosen || seen[err.Error()] {
			continue
		}
		seen[err.Error()] = true
		if environment != "" {
			err = fmt.Errorf("in %s: %w", label, err)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
