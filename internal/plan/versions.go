package plan

import (
	"path"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// A VersionStep is a change of version that deserves a second look.
type VersionStep string

// The steps between versions.
const (
	Major     VersionStep = "major"
	Downgrade VersionStep = "downgrade"
)

func stepBetween(from, to *semver.Version) VersionStep {
	switch {
	case from == nil || to == nil:
		return ""
	case to.LessThan(from):
		return Downgrade
	case to.Major() > from.Major():
		return Major
	default:
		return ""
	}
}

// chartStep follows semantic versioning, as charts must.
func chartStep(from, to string) VersionStep {
	switch {
	case versions.IsNewer(from, to):
		return Downgrade
	case versions.Between(from, to) == versions.Major:
		return Major
	default:
		return ""
	}
}

// ImageStep compares the tags of one image, which may have moved to another registry.
func ImageStep(from, to string) VersionStep {
	fromName, fromVersion := imageVersion(from)
	toName, toVersion := imageVersion(to)
	if fromName != toName || fromVersion != nil && toVersion != nil && floatsOver(toVersion, fromVersion) {
		return ""
	}
	return stepBetween(fromVersion, toVersion)
}

// floatsOver reports whether a tag such as 15 stands for the newest of those such as 15.4.
func floatsOver(short, long *semver.Version) bool {
	return strings.HasPrefix(long.Original(), short.Original()+".")
}

// versionTag takes neither a date nor the start of a hash. What follows a dash is a variant, and no pre-release.
var versionTag = regexp.MustCompile(`^v?(\d{1,3}(?:\.\d+){0,2})(?:[-_.+]|$)`)

func imageVersion(image string) (name string, version *semver.Version) {
	image, _, _ = strings.Cut(image, "@")
	name, tag, _ := strings.Cut(path.Base(image), ":")
	if found := versionTag.FindStringSubmatch(tag); found != nil {
		version, _ = semver.NewVersion(found[1])
	}
	return name, version
}
