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

// An UnknownKey is one that the chart will ignore.
type UnknownKey struct {
	Path diff.Path
	// Meant is the key that it is a slip away from. It is empty if the chart has dropped it.
	Meant string
}

func (b *builder) checkKeys() {
	for _, key := range b.UnknownKeys() {
		place := b.sources().of(key.Path).Place
		if key.Meant == "" {
			b.report(Warning, CodeUnknownValue, nil, "%s: the new chart no longer has %s, so it will have no effect. %s",
				place, key.Path, b.adviceOn(key.Path))
		} else {
			b.report(Warning, CodeUnknownValue, nil, "%s: %s is not a key of this chart. Did you mean %s?",
				place, key.Path, key.Meant)
		}
	}
}

// UnknownKeys prefers silence to a false alarm: any mention of a key counts as a use.
func (f *Facts) UnknownKeys() []UnknownKey {
	if f.Vocabulary == nil {
		return nil
	}
	return f.unknownKeys(nil, f.NewValues, f.Defaults.New)
}

func (f *Facts) unknownKeys(path diff.Path, values, defaults map[string]any) (unknown []UnknownKey) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		at := path.Child(key)
		below, known := defaults[key]
		fields, _ := values[key].(map[string]any)
		defaultFields, _ := below.(map[string]any)
		switch {
		case key == "global", values[key] == nil:
		case !known:
			if meant, is := f.isUnknown(at, slices.Sorted(maps.Keys(defaults))); is {
				unknown = append(unknown, UnknownKey{at, meant})
			}
		case len(fields) > 0 && len(defaultFields) > 0:
			unknown = append(unknown, f.unknownKeys(at, fields, defaultFields)...)
		}
	}
	return unknown
}

func (f *Facts) isUnknown(path diff.Path, siblings []string) (meant string, is bool) {
	key := path.LastField()
	words, whole := f.Vocabulary().Words, f.Vocabulary().Whole
	parent := "Values"
	if len(path) > 1 {
		parent = path[len(path)-2].Field
	}
	_, wasKnown := path.In(f.Defaults.Old)
	nearest, likely := suggest.Nearest(key, siblings)
	// A map that may be passed on whole can hold any key. Only beside a key that the
	// chart names by its path is a stranger suspect.
	passedOn := slices.ContainsFunc(path[:len(path)-1], func(step diff.Step) bool { return whole[step.Field] })
	switch {
	case passedOn && !words[parent+"."+nearest]:
		return "", false
	case !passedOn && wasKnown && !words[parent+"."+key] && !words["Values."+key]:
		return "", true
	default:
		// db2 beside db1 is an entry of a free-form map, and no typo.
		return nearest, !words[key] && likely && suggest.Close(key, nearest) &&
			strings.TrimRight(key, digits) != strings.TrimRight(nearest, digits)
	}
}

const digits = "0123456789"
