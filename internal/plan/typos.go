package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/suggest"
)

// A Vocabulary is what a chart's text says about the keys that it takes.
type Vocabulary struct {
	// Words holds every word of its templates, its schema and its values file,
	// comments included, and every pair such as image.tag.
	Words map[string]bool
	// Whole holds the keys whose maps a template takes as they are.
	Whole map[string]bool
}

// checkKeys warns of keys that the chart will ignore. It prefers silence to a
// false alarm: any mention of a key counts as a use.
func (b *builder) checkKeys(path diff.Path, values, defaults map[string]any) {
	if b.Vocabulary == nil {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		at := path.Child(key)
		below, known := defaults[key]
		fields, _ := values[key].(map[string]any)
		defaultFields, _ := below.(map[string]any)
		switch {
		case key == "global", values[key] == nil:
		case !known:
			b.checkKey(at, slices.Sorted(maps.Keys(defaults)))
		case len(fields) > 0 && len(defaultFields) > 0:
			b.checkKeys(at, fields, defaultFields)
		}
	}
}

func (b *builder) checkKey(path diff.Path, siblings []string) {
	key := path.LastField()
	words, whole := b.Vocabulary().Words, b.Vocabulary().Whole
	place := sourceOf(path, b.ValueSources).Place
	parent := "Values"
	if len(path) > 1 {
		parent = path[len(path)-2].Field
	}
	_, wasKnown := path.In(b.Defaults.Old)
	nearest, likely := suggest.Nearest(key, siblings)
	// A map that may be passed on whole can hold any key. Only beside a key that the
	// chart names by its path is a stranger suspect.
	passedOn := slices.ContainsFunc(path[:len(path)-1], func(step diff.Step) bool { return whole[step.Field] })
	switch {
	case passedOn && !words[parent+"."+nearest]:
	case !passedOn && wasKnown && !words[parent+"."+key] && !words["Values."+key]:
		b.report(Warning, CodeUnknownValue, nil,
			"%s: the new chart no longer has %s, so it will have no effect. See the chart's upgrade notes.", place, path)
	// db2 beside db1 is an entry of a free-form map, and no typo.
	case !words[key] && likely && suggest.Close(key, nearest) &&
		strings.TrimRight(key, digits) != strings.TrimRight(nearest, digits):
		b.report(Warning, CodeUnknownValue, nil, "%s: %s is not a key of this chart. Did you mean %s?", place, path, nearest)
	}
}

const digits = "0123456789"
