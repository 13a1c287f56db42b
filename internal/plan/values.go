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
	fields := []Field{}
	for _, change := range Leaves(diff.Trees(from, to)) {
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

func valueField(change diff.Change, sources []release.ValueSource, secrets *mask.Set, rules mask.Rules) Field {
	var field Field
	field.Change, field.Sensitive = secrets.Change(change, rules)
	if change.Op == diff.OpRemove {
		return field
	}
	field.Source = sourceOf(change.Path, sources).Place
	for _, source := range sources {
		if source.Path.Is(change.Path) && source.Place != field.Source {
			field.Overrides = source.Place
		}
	}
	return field
}

// sourceOf returns the last source that set the path, or else a part or a parent of it.
func sourceOf(path diff.Path, sources []release.ValueSource) release.ValueSource {
	for _, relates := range []func(diff.Path, diff.Path) bool{diff.Path.Is, diff.Path.Overlaps} {
		for _, source := range slices.Backward(sources) {
			if relates(source.Path, path) {
				return source
			}
		}
	}
	return release.ValueSource{}
}

func (b *builder) planValues() {
	b.out.Values = ValueFields(b.OldValues, b.NewValues, b.ValueSources, b.secrets, mask.Rules{Declared: b.Sensitive})
	var changed []diff.Path
	for _, change := range diff.Trees(b.OldValues, b.NewValues) {
		changed = append(changed, change.Path)
	}
	diff.Walk(nil, b.NewValues, func(path diff.Path, _ any) {
		if !diff.AnyContains(changed, path) {
			b.out.UnchangedValues++
		}
	})
}

// checkValues warns of unquoted values that Helm reads as something else.
func (b *builder) checkValues() {
	for _, source := range b.ValueSources {
		if source.Written == "" || sourceOf(source.Path, b.ValueSources).Place != source.Place {
			continue
		}
		value, present := source.Path.In(b.NewValues)
		added := diff.Change{Path: source.Path, Op: diff.OpAdd, To: value}
		if _, secret := b.secrets.Change(added, mask.Rules{Declared: b.Sensitive}); secret {
			b.report(Warning, CodeAmbiguousValue, nil, "%s: Helm does not read %s as it is written. Quote it if it is text.",
				source.Place, source.Path)
		} else if present {
			b.report(Warning, CodeAmbiguousValue, nil, "%s: Helm reads %s: %s as %v. Quote it if it is text, or write %[4]v.",
				source.Place, source.Path, source.Written, value)
		}
	}
}
