package notes

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// versions are those of the chart that a heading names.
type versions struct {
	// to are those that it is about. Without any, from is one that it is about leaving.
	to   []*semver.Version
	from *semver.Constraints
}

func (v versions) any() bool { return len(v.to) > 0 || v.from != nil }

// crossed returns the version for which an upgrade needs the section, or nil.
func (v versions) crossed(from, to *semver.Version) *semver.Version {
	final := semver.New(to.Major(), to.Minor(), to.Patch(), "", "") // Its notes hold for its pre-releases.
	for _, version := range v.to {
		if from.LessThan(version) && (!to.LessThan(version) || version.Equal(final)) {
			return version
		}
	}
	if len(v.to) == 0 && v.from != nil && !v.from.Check(from) && v.from.Check(to) {
		return to
	}
	return nil
}

var (
	word = regexp.MustCompile(`→|[-=]>|>=|[\pL\d*][\pL\d.*+-]*`)
	// fromBelow matches what means the same as "to", as in "from < 4.0.0".
	fromBelow = regexp.MustCompile(`from (?:chart )?(?:versions? )?(<|&lt;|before|below|prior to) ?(v?\d)`)
	// versionWord takes a bare number only after a v.
	versionWord = regexp.MustCompile(`^(?:v\d+|v?\d+(?:\.(?:\d+|x|\*)){1,2}(?:-[a-z][\w.]*)?)$`)
	wildcards   = strings.NewReplacer(".x", "", ".*", "")

	// Only after these is a version the chart's. After another word it is that of Kubernetes, or of the application.
	leadsTo = []string{"to", "→", "->", "=>"}
	leadsOn = []string{
		"", "and", "or", "in", "for", "of", "since", ">=", "changes", "upgrade", "upgrading", "migration",
	}
	followsVersion = slices.Concat([]string{"to", "and", "or", "breaking", "changes", "migration"}, moves, transparent)
	transparent    = []string{
		"version", "versions", "release", "chart", "major", "a", "the", "this", "your", "our", "notes", "guide",
	}
	// moves are followed by what is moved, if that is not the chart.
	moves = []string{"upgrade", "upgrading", "update", "updating", "migrate", "migrating", "bump"}
	// sectionNumber matches as in "2.1 Add the repository".
	sectionNumber = regexp.MustCompile(`^\d+\.\d+\.? +(\pL+)`)
)

// versionsIn reads a heading such as "To 17.0.0", "From 7.x to 8.x" or "1.2.3 (2020-01-02)".
func versionsIn(heading, chart string) (named versions) {
	heading = normalized(heading, chart)
	if found := sectionNumber.FindStringSubmatch(heading); found != nil && !slices.Contains(followsVersion, found[1]) {
		return named
	}
	var before, earlier string
	words := word.FindAllString(fromBelow.ReplaceAllString(heading, "to $2"), -1)
	for i, text := range words {
		text = strings.TrimRight(text, ".+")
		if slices.Contains(transparent, text) {
			continue
		}
		version, err := semver.NewVersion(wildcards.Replace(text))
		isOrigin := before == "from" || slices.ContainsFunc(words[i+1:min(i+2, len(words))], func(next string) bool {
			return slices.Contains(leadsTo, next)
		})
		switch {
		case text == "to" && slices.Contains(moves, earlier) && !versionWord.MatchString(before):
			return named
		case err != nil || !versionWord.MatchString(text):
		case before != "from" && !slices.Contains(leadsTo, before) && !slices.Contains(leadsOn, before):
			return named // What follows is about the same thing.
		case isOrigin:
			named.from, _ = semver.NewConstraint(">" + wildcards.Replace(text)) // It is a version.
		default:
			named.to = append(named.to, version)
		}
		earlier, before = before, text
	}
	return named
}

// normalized returns a heading in lower case, with "chart" for each way to name that. In the
// chart redis, "redis 8.0.0" is the chart, and "Redis 8.0.0" the application.
func normalized(heading, chart string) string {
	chart = cmp.Or(chart, "chart")
	heading = strings.ToLower(strings.ReplaceAll(heading, chart+" ", "chart "))
	heading = strings.ReplaceAll(heading, "helm chart", "chart")
	return strings.NewReplacer(chart+" chart", "chart", chart+"-", "chart ").Replace(heading)
}
