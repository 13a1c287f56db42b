package plan

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// ValueFields returns the masked changes between two sets of values, key by key,
// each with its source.
func ValueFields(from, to map[string]any, sources []release.ValueSource, secrets *mask.Set, rules mask.Rules) []Field {
	return valueFields(diff.Trees(from, to), indexSources(sources), secrets, rules)
}

func valueFields(changes []diff.Change, sources valueSources, secrets *mask.Set, rules mask.Rules) []Field {
	fields := []Field{}
	for _, change := range Leaves(changes) {
		fields = append(fields, valueField(change, sources, secrets, rules))
	}
	return fields
}

// Leaves splits added and removed maps, since each key has its own source.
func Leaves(changes []diff.Change) []diff.Change {
	var split []diff.Change
	for _, change := range changes {
		if parts := change.Split(); len(parts) > 0 {
			split = append(split, Leaves(parts)...)
		} else {
			split = append(split, change)
		}
	}
	return split
}

func valueField(change diff.Change, sources valueSources, secrets *mask.Set, rules mask.Rules) Field {
	var field Field
	field.Change, field.Sensitive = secrets.Change(change, rules)
	if change.Op == diff.OpRemove {
		return field
	}
	field.Source = sources.of(change.Path).Place
	for _, source := range sources.Containing(change.Path) {
		if source.Path.Is(change.Path) && source.Place != field.Source {
			field.Overrides = source.Place
		}
	}
	return field
}

type valueSources struct {
	diff.Index[release.ValueSource]
}

func indexSources(sources []release.ValueSource) valueSources {
	return valueSources{diff.IndexBy(sources, func(s release.ValueSource) diff.Path { return s.Path })}
}

func (b *builder) sources() valueSources {
	if b.indexed == nil {
		b.indexed = new(indexSources(b.ValueSources))
	}
	return *b.indexed
}

// of returns the last source that set the path, or else a part or a parent of it.
func (s valueSources) of(path diff.Path) release.ValueSource {
	for _, source := range slices.Backward(s.Containing(path)) {
		if source.Path.Is(path) {
			return source
		}
	}
	if related := s.Overlapping(path); len(related) > 0 {
		return related[len(related)-1]
	}
	return release.ValueSource{}
}

func (b *builder) planValues() {
	rules := mask.Rules{Declared: diff.SetOf(b.Sensitive)}
	changes := diff.Trees(b.OldValues, b.NewValues)
	b.out.Values = valueFields(changes, b.sources(), b.secrets, rules)
	changed := diff.IndexChanges(changes)
	diff.Walk(nil, b.NewValues, func(path diff.Path, _ any) {
		if !changed.Contains(path) {
			b.out.UnchangedValues++
		}
	})
}

// checkValues warns of unquoted values that Helm reads as something else.
func (b *builder) checkValues() {
	rules := mask.Rules{Declared: diff.SetOf(b.Sensitive)}
	for _, source := range b.ValueSources {
		if source.Written == "" || b.sources().of(source.Path).Place != source.Place {
			continue
		}
		value, present := source.Path.In(b.NewValues)
		added := diff.Change{Path: source.Path, Op: diff.OpAdd, To: value}
		if _, secret := b.secrets.Change(added, rules); secret {
			b.report(Warning, CodeAmbiguousValue, nil, "%s: Helm does not read %s as it is written. Quote it if it is text.",
				source.Place, source.Path)
		} else if present {
			b.report(Warning, CodeAmbiguousValue, nil, "%s: Helm reads %s: %s as %v. Quote it if it is text, or write %[4]v.",
				source.Place, source.Path, source.Written, value)
		}
	}
}
