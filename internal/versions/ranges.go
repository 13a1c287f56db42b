package versions

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

func bare(version string) string { return strings.TrimPrefix(version, "v") }

// IsExact reports whether a text is one version, and not a range.
func IsExact(text string) bool {
	_, err := semver.StrictNewVersion(bare(text))
	return err == nil
}

// IsRange reports whether a text is a version or a range. An empty one is any version.
func IsRange(text string) bool {
	_, err := semver.NewConstraint(cmp.Or(text, "*"))
	return err == nil
}

// Fits reports whether a range admits a version.
func Fits(text, version string, devel bool) bool {
	parsed, versionErr := semver.NewVersion(version)
	constraint, rangeErr := semver.NewConstraint(cmp.Or(text, "*"))
	if versionErr != nil || rangeErr != nil {
		return false
	}
	constraint.IncludePrerelease = devel
	return constraint.Check(parsed)
}

// plain matches a version, alone or after an operator that makes it the lowest of a range.
var plain = regexp.MustCompile(`^(\s*(?:\^|~>?|>=|=)?\s*v?)(\d+(?:\.(?:\d+|[xX*])){0,2}(?:[-+][0-9A-Za-z.+-]+)?)(\s*)$`)

// Number returns a version or a plain range without its operator and its v, or "" for any other text.
func Number(text string) string {
	if parts := plain.FindStringSubmatch(text); parts != nil {
		return parts[2]
	}
	return ""
}

// Rewrite returns a version or a range moved to a version. It keeps the operator, the v, the wildcards and
// the count of numbers. A range that is not plain stays as it is. ok says that the result admits the version.
func Rewrite(text, version string, devel bool) (moved string, ok bool) {
	parts := plain.FindStringSubmatch(text)
	to, err := semver.NewVersion(version)
	if parts == nil || err != nil {
		return text, Fits(text, version, devel)
	}
	number := bare(version)
	if !IsExact(parts[2]) {
		numbers, suffix, hasSuffix := strings.Cut(parts[2], "-")
		fields := strings.SplitN(numbers, ".", 3)
		for i, field := range fields {
			if !strings.ContainsAny(field, "xX*") {
				fields[i] = strconv.FormatUint([]uint64{to.Major(), to.Minor(), to.Patch()}[i], 10)
			}
		}
		if number = strings.Join(fields, "."); hasSuffix {
			number += "-" + suffix
		}
	} else if strings.HasSuffix(parts[2], "-0") && !IsExact(text) && to.Prerelease() == "" {
		number = semver.New(to.Major(), to.Minor(), to.Patch(), "0", "").String() // It lets pre-releases in.
	}
	moved = parts[1] + number + parts[3]
	return moved, Fits(moved, version, devel)
}
