package manifest

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// standsAlone reports whether an entry of an environment's releases could be a release by itself.
func standsAlone(p part) bool {
	return p.child("chart").node != nil || p.child("manifests").node != nil
}

// noteElsewhere remembers the releases that an environment may have of its own.
func (m *Manifest) noteElsewhere(environment string, releases part) {
	for _, key := range keysIn(releases.node) {
		name := path.Base(strings.ReplaceAll(key, "${var.env}", environment))
		if standsAlone(releases.child(key)) && !slices.Contains(m.elsewhere[name], environment) {
			m.elsewhere[name] = append(m.elsewhere[name], environment)
		}
	}
}

// forgetOwn drops those that the manifest turns out to have as it stands.
func (m *Manifest) forgetOwn() {
	maps.DeleteFunc(m.elsewhere, func(name string, _ []string) bool {
		return slices.ContainsFunc(m.Releases, func(r Release) bool { return r.Name == name })
	})
}

// OnlyIn returns the environments that have a release of their own which the manifest, as it was
// read, lacks. Such a release is not Listed, so that moving it to another environment makes it an orphan.
func (m *Manifest) OnlyIn(name string) []string { return m.elsewhere[path.Base(name)] }

// HasMoreElsewhere reports whether there is any such release.
func (m *Manifest) HasMoreElsewhere() bool { return len(m.elsewhere) > 0 }
