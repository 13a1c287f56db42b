package helm

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

var (
	// takesWhole matches the actions that may print or walk a map as it is.
	takesWhole = regexp.MustCompile(`\b(toYaml|toJson|toPrettyJson|toRawJson|toToml|range|tpl|` +
		`merge\w*|mustMerge\w*|deepCopy|omit|keys|"value"|"values")`)
	lastField = regexp.MustCompile(`\.(\w+)(?:[^\w.]|$)|"([\w.-]+)"`)
	bareDot   = regexp.MustCompile(`(^|[\s(])\.([\s)]|$)`)
)

// Vocabulary reads what a chart and its subcharts say about their keys.
func Vocabulary(c *chart.Chart) *plan.Vocabulary {
	v := &plan.Vocabulary{Words: map[string]bool{}, Whole: map[string]bool{}}
	addChart(v, c)
	return v
}

func addChart(v *plan.Vocabulary, c *chart.Chart) {
	addWords(v, c.Schema)
	for _, file := range c.Raw {
		if file.Name == "values.yaml" || file.Name == "Chart.yaml" {
			addWords(v, file.Data)
		}
	}
	for _, file := range renderable(c) {
		if mayBeTemplate(file) {
			addWords(v, file.Data)
			addWhole(v, string(file.Data))
		}
	}
	for _, dependency := range c.Dependencies() {
		addChart(v, dependency)
	}
}

func addWords(v *plan.Vocabulary, text []byte) {
	isSeparator := func(r rune) bool {
		return r != '.' && r != '_' && r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}
	for dotted := range bytes.FieldsFuncSeq(text, isSeparator) {
		if v.Words[string(dotted)] {
			continue
		}
		whole, previous := string(dotted), ""
		for word := range strings.SplitSeq(whole, ".") {
			v.Words[word], v.Words[previous+"."+word] = true, true
			previous = word
		}
		v.Words[whole] = true
	}
}

func addWhole(v *plan.Vocabulary, template string) {
	var subject string // of the last with, which a bare dot stands for
	for action := range actions(template) {
		if takesWhole.MatchString(action) {
			if bareDot.MatchString(action) {
				action += " " + subject
			}
			for _, found := range lastField.FindAllStringSubmatch(action, -1) {
				v.Whole[found[1]+found[2]] = true
			}
		}
		if strings.Contains(action, "with ") {
			subject = action
		}
	}
}

// DefaultsOf returns the defaults of a stored chart, which may be nil, and of a new one.
func DefaultsOf(stored, c *chart.Chart) plan.Defaults {
	defaults := plan.Defaults{New: withSubcharts(c)}
	if stored == nil {
		return defaults
	}
	defaults.Old = withSubcharts(stored)
	// A subchart that is switched on or off has no defaults that change.
	switched := func(name string) bool { return declares(stored, name) != declares(c, name) }
	for _, dependency := range slices.Concat(stored.Metadata.Dependencies, c.Metadata.Dependencies) {
		if !switched(dependency.Name) {
			continue
		}
		delete(defaults.Old, dependency.Name)
		if now, has := defaults.New[dependency.Name]; has {
			defaults.Old[dependency.Name] = now
		}
	}
	for _, subchart := range c.Dependencies() {
		// Helm stores the defaults of the declared subcharts in use among their
		// parent's, and then gives each its globals.
		own, _ := stored.Values[subchart.Name()].(map[string]any)
		renders := len(subchart.Templates) > 0 && subchart.Metadata.Type != "library"
		if renders && own["global"] == nil && !switched(subchart.Name()) {
			defaults.Unknown = append(defaults.Unknown, subchart.Name())
		}
	}
	slices.Sort(defaults.Unknown)
	return defaults
}

// declares reports whether a prepared chart uses a subchart of its Chart.yaml.
func declares(c *chart.Chart, name string) bool {
	return slices.ContainsFunc(c.Metadata.Dependencies, func(d *chart.Dependency) bool { return d.Name == name })
}

func withSubcharts(c *chart.Chart) map[string]any {
	values, err := chartutil.MergeValues(c, nil)
	if err != nil { // The render reports it.
		return c.Values
	}
	return values
}
