package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/suggest"
)

// errNoSuchRelease reports a name that the manifest lacks.
var errNoSuchRelease = errors.New("the manifest has no release")

// Find returns the release called name or namespace/name.
func (m *Manifest) Find(name string) (*Release, error) {
	var found *Release
	for i := range m.Releases {
		r := &m.Releases[i]
		if !r.isCalled(name) {
			continue
		}
		if found != nil && !r.Enabled && found.Enabled {
			continue
		}
		if found != nil && found.Enabled && found.ID() != r.ID() {
			return nil, fmt.Errorf("%s could be %s or %s; write it with its namespace", name, found.ID(), r.ID())
		}
		found = r
	}
	if found == nil {
		return nil, m.whyMissing(name)
	}
	return found, nil
}

func (r *Release) isCalled(name string) bool { return r.Name == name || r.ID().String() == name }

// whyMissing returns the error for a name that none of Releases has.
func (m *Manifest) whyMissing(name string) error {
	switch disabled, in := m.findDisabled(name) != nil, m.OnlyIn(name); {
	case disabled && m.imported:
		return fmt.Errorf("the condition of release %s is false in this environment", name)
	case disabled:
		return fmt.Errorf("release %s has enabled: false in the manifest", name)
	case in != nil:
		return fmt.Errorf("%w %q here; the environments [%s] have it", errNoSuchRelease, name, strings.Join(in, ", "))
	}
	var names []string
	for _, r := range m.Releases {
		names = append(names, r.Name, r.ID().String())
	}
	return fmt.Errorf("%w %q.%s", errNoSuchRelease, name, suggest.DidYouMean(name, names))
}

// Select returns the releases that have one of the names, if any are given, and
// match the label selector.
func (m *Manifest) Select(names []string, selector string) ([]Release, error) {
	matches, err := m.matcher(selector, m.checkLabelKeys)
	if err != nil {
		return nil, err
	}
	named := map[*Release]bool{}
	for _, name := range names {
		r, err := m.Find(name)
		if err != nil {
			return nil, err
		}
		if r.imported != nil && !matches(r) && selector == "" {
			return nil, fmt.Errorf("release %s is left out by the selectors of the helmfile that names its file", name)
		}
		named[r] = true
	}
	var chosen []Release
	for i := range m.Releases {
		if r := &m.Releases[i]; (len(names) == 0 || named[r]) && matches(r) {
			chosen = append(chosen, *r)
		}
	}
	if len(chosen) == 0 && selector != "" {
		return nil, fmt.Errorf("no release has labels that match %q", selector)
	}
	return chosen, nil
}

// Matching is Select for one of two manifests that are compared: it may have none of the releases.
func (m *Manifest) Matching(names []string, selector string) ([]Release, error) {
	matches, err := m.matcher(selector, func(labels.Selector) error { return nil })
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(m.Releases), func(r Release) bool {
		named := len(names) == 0 || slices.ContainsFunc(names, r.isCalled)
		return !named || !matches(&r)
	}), nil
}

// matcher parses and checks a selector, and returns whether a release matches it.
func (m *Manifest) matcher(selector string, check func(labels.Selector) error) (func(*Release) bool, error) {
	if m.imported { // Its own format's rules have been applied.
		return func(r *Release) bool { return r.imported.Selected }, nil
	}
	parsed, err := labels.Parse(selector)
	if err == nil {
		err = check(parsed)
	}
	if err != nil {
		return nil, fmt.Errorf("selector %q: %w", selector, err)
	}
	return func(r *Release) bool { return parsed.Matches(r.selectable()) }, nil
}

// WithNeeds returns some releases and all that they need, in the manifest's order.
func (m *Manifest) WithNeeds(chosen []Release) []Release {
	needed, byID := sets.New[release.ID](), map[release.ID]Release{}
	for _, r := range chosen {
		byID[r.ID()] = r
		if r.State != Absent { // What it needs would not go with it.
			needed.Insert(r.After...)
		}
	}
	var all []Release
	for _, r := range m.Releases {
		if own, isChosen := byID[r.ID()]; isChosen {
			all = append(all, own)
		} else if needed.Has(r.ID()) {
			all = append(all, r)
		}
	}
	return all
}

// selectable returns the release's labels, over the two that every release has.
func (r *Release) selectable() labels.Set {
	return labels.Merge(labels.Set{"name": r.Name, "namespace": r.Namespace}, r.Labels)
}

// checkLabelKeys refuses a key that no release has. Negated, it would choose them all.
func (m *Manifest) checkLabelKeys(selector labels.Selector) error {
	known := sets.New("name", "namespace").Insert(m.overriddenLabels...)
	for _, r := range slices.Concat(m.Releases, m.Disabled) {
		known = known.Union(sets.KeySet(r.Labels))
	}
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		if key, keys := requirement.Key(), sets.List(known); !known.Has(key) {
			return fmt.Errorf("no release has labels with the key %s; they have [%s].%s",
				key, strings.Join(keys, ", "), suggest.DidYouMean(key, keys))
		}
	}
	return nil
}

// WithDisabled returns the manifest as if no release had enabled: false.
func (m *Manifest) WithDisabled() *Manifest {
	all := *m
	all.Releases, all.Disabled = slices.Concat(m.Releases, m.Disabled), nil
	return &all
}

// Assume returns a release that no manifest describes, with default options.
func Assume(name, defaultNamespace string) (Release, error) {
	r := Release{Name: name, State: Present, Enabled: true}
	r.Defaults = Defaults{Namespace: defaultNamespace, Options: release.DefaultOptions()}
	if namespace, bare, found := strings.Cut(name, "/"); found {
		r.Namespace, r.Name = namespace, bare
	}
	if r.ID().Check() != nil {
		return r, fmt.Errorf("%q is not a release's name or namespace/name", name)
	}
	return r, nil
}

// FindOrAssume returns a release of the manifest, enabled or not, or else one with
// default options.
func (m *Manifest) FindOrAssume(name, defaultNamespace string) (Release, error) {
	switch found, err := m.Find(name); {
	case err == nil:
		return *found, nil
	case errors.Is(err, errNoSuchRelease):
		return Assume(name, defaultNamespace)
	case m.findDisabled(name) != nil:
		return *m.findDisabled(name), nil
	default:
		return Release{}, err
	}
}

func (m *Manifest) findDisabled(name string) *Release {
	for i, r := range m.Disabled {
		if r.isCalled(name) {
			return &m.Disabled[i]
		}
	}
	return nil
}

// Listed returns every release of the manifest, enabled or not.
func (m *Manifest) Listed() []release.ID {
	return IDs(slices.Concat(m.Releases, m.Disabled))
}

// IDs returns that of each release. It is never nil.
func IDs(releases []Release) []release.ID {
	ids := make([]release.ID, len(releases))
	for i := range releases {
		ids[i] = releases[i].ID()
	}
	return ids
}
