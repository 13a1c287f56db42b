package source

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

// EachChoice visits the chosen releases in the environment of -e, or else in each. A name or a selector
// may match only releases that some environments add. It is an error if it matches in none.
func (s Source) EachChoice(
	mode Mode, names []string, visit func(m *manifest.Manifest, label string, chosen []manifest.Release) error,
) error {
	var unmatched error
	var matched bool
	err := s.eachEnvironment(mode, func(label string, m *manifest.Manifest) error {
		releases, err := selectEnabled(m, names, s.Selector)
		if err == nil {
			matched = true
		} else if some, elsewhere := selectHere(m, names, s.Selector); elsewhere && s.Environment == "" {
			releases, unmatched, matched = some, err, matched || len(some) > 0
		} else {
			return err
		}
		return visit(m, label, releases)
	})
	if err == nil && !matched {
		return unmatched
	}
	return err
}

// selectHere returns the chosen releases that this environment has, and whether others may add the rest.
func selectHere(m *manifest.Manifest, names []string, selector string) (_ []manifest.Release, elsewhere bool) {
	for _, name := range names {
		if _, err := m.WithDisabled().Find(name); err != nil && m.OnlyIn(name) == nil {
			return nil, false
		}
	}
	releases, err := m.Matching(names, selector)
	return releases, err == nil && m.HasMoreElsewhere()
}

// selectEnabled chooses among all releases, and then drops those that this
// environment disables: another may enable them.
func selectEnabled(m *manifest.Manifest, names []string, selector string) ([]manifest.Release, error) {
	releases, err := m.WithDisabled().Select(names, selector)
	return slices.DeleteFunc(releases, func(r manifest.Release) bool { return !r.Enabled }), err
}
