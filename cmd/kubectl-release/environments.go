package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

// definedEnvironments returns the manifest's environments, and whether it has a meaning without one.
func (f *manifestFlags) definedEnvironments() (names []string, standsAlone bool, _ error) {
	settings := f.settings
	settings.Environment, settings.NamesOnly, settings.OnLeftOut = "", true, func(string) {}
	reported := f.leftOut
	m, err := f.parse(settings)
	f.leftOut = reported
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
	// A helmfile's releases often read values that only its environments have. It names default if that is meant.
	return names, !f.isHelmfile() || len(names) == 0, nil
}

// lacksEnvironment reports whether the manifest is sound, and does not have the chosen environment.
func (f *manifestFlags) lacksEnvironment() bool {
	names, _, err := f.definedEnvironments()
	chosen := f.settings.Environment
	return err == nil && chosen != "" && !slices.Contains(names, chosen) && (chosen != "default" || !f.isHelmfile())
}

// eachEnvironment visits the manifest in the environment of -e, or else as it
// stands, if it has a meaning so, and in every environment. It reports each fault once.
func (f *manifestFlags) eachEnvironment(visit func(label string, m *manifest.Manifest) error) error {
	environments := []string{f.settings.Environment}
	if f.settings.Environment == "" {
		names, standsAlone, err := f.definedEnvironments()
		if err != nil {
			_, all := f.parse(f.settings)
			return cmp.Or(all, err)
		}
		if environments = names; standsAlone {
			environments = slices.Insert(names, 0, "")
		}
	}
	var errs []error
	seen := map[string]bool{}
	for _, environment := range environments {
		settings, label := f.settings, f.label()
		settings.Environment = environment
		if environment != "" {
			label = "environment " + environment
		}
		m, err := f.parse(settings)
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
