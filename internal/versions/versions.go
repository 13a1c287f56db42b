// Package versions holds the rules for choosing among a chart's versions and for rewriting a range,
// and the words in which the results are shown. It reads and writes nothing.
package versions

import (
	"slices"

	"github.com/Masterminds/semver/v3"
)

// A Published version is one that a repository lists.
type Published struct {
	Version string
	// AppVersion and Date are known only from an index.
	AppVersion, Date string
}

// A List holds valid versions of one chart, newest first.
type List []Published

// A Step is how far apart two versions are.
type Step int

// The steps. As with semver's caret, the first number that is not 0 is the major one.
const (
	Patch Step = iota + 1
	Minor
	Major
)

func (s Step) String() string { return [...]string{"", "patch", "minor", "major"}[s] }

// Between returns the step between two versions, or 0 if they are the same or one is no version.
func Between(from, to string) Step {
	a, aErr := semver.NewVersion(from)
	b, bErr := semver.NewVersion(to)
	switch {
	case aErr != nil, bErr != nil, a.Equal(b):
		return 0
	case a.Major() != b.Major(),
		a.Major() == 0 && a.Minor() != b.Minor(),
		a.Major() == 0 && a.Minor() == 0 && a.Patch() != b.Patch():
		return Major
	case a.Minor() != b.Minor():
		return Minor
	default:
		return Patch
	}
}

// IsNewer reports whether a version comes after another.
func IsNewer(version, than string) bool {
	a, aErr := semver.NewVersion(version)
	b, bErr := semver.NewVersion(than)
	return aErr == nil && bErr == nil && a.GreaterThan(b)
}

func isPrerelease(version string) bool {
	parsed, err := semver.NewVersion(version)
	return err == nil && parsed.Prerelease() != ""
}

// After returns the versions that are newer than one. Pre-releases count only for devel, or from one.
func (l List) After(from string, devel bool) List {
	devel = devel || isPrerelease(from)
	return slices.DeleteFunc(slices.Clone(l), func(p Published) bool {
		return !IsNewer(p.Version, from) || isPrerelease(p.Version) && !devel
	})
}

// Newest returns the newest version that is at most a step away from one, which may be that one itself.
func (l List) Newest(from string, reach Step, devel bool) string {
	for _, p := range l.After(from, devel) {
		if Between(from, p.Version) <= reach {
			return p.Version
		}
	}
	return from
}

// Within returns the versions that a range admits.
func (l List) Within(text string, devel bool) List {
	return slices.DeleteFunc(slices.Clone(l), func(p Published) bool { return !Fits(text, p.Version, devel) })
}

// Find returns a version as the repository spells it, or "" if it has none such.
func (l List) Find(version string) string {
	for _, spelling := range []string{version, bare(version), "v" + version} {
		if slices.ContainsFunc(l, func(p Published) bool { return p.Version == spelling }) {
			return spelling
		}
	}
	return ""
}
