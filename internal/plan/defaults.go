package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

// The sources of a computed value that the user does not set.
const (
	SourceNewDefault = "new chart default"
	SourceDefault    = "chart default"
)

// Defaults are a chart's own values, with those of its subcharts.
type Defaults struct {
	Old, New map[string]any
	// Unknown names the subcharts whose old defaults were not stored.
	Unknown []string
}

// computed returns what templates see: the values over the defaults, where a
// null removes a default.
func computed(defaults, values map[string]any) map[string]any {
	result := map[string]any{}
	maps.Copy(result, defaults)
	for key, value := range values {
		below, hasDefault := result[key]
		above, isMap := value.(map[string]any)
		if fields, ok := below.(map[string]any); ok && isMap {
			result[key] = computed(fields, above)
		} else if value == nil && hasDefault {
			delete(result, key)
		} else {
			result[key] = value
		}
	}
	return result
}

// planComputed shows the changes as templates see them. A default that the user
// overrides anyway is no change there.
func (b *builder) planComputed() {
	old, unknown := b.Defaults.Old, b.Defaults.Unknown
	if old == nil { // A first install changes nothing but what the user sets.
		old, unknown = b.Defaults.New, nil
	}
	old = computed(old, nil)
	for _, subchart := range unknown {
		old[subchart] = b.Defaults.New[subchart]
	}
	if len(unknown) > 0 {
		b.report(Note, CodeUnknownDefaults, nil,
			"The old defaults of %s were not stored, so their changes show only in the objects.", strings.Join(unknown, ", "))
	}
	from, to := computed(old, b.OldValues), computed(b.Defaults.New, b.NewValues)
	rules := mask.Rules{Declared: diff.SetOf(b.Sensitive, b.secrets.Landed(from), b.secrets.Landed(to))}
	yours := diff.IndexChanges(Leaves(diff.Trees(b.OldValues, b.NewValues)))
	for _, change := range Leaves(diff.Trees(from, to)) {
		if inherited(change.Path, from) || inherited(change.Path, to) {
			continue
		}
		field := valueField(change, b.sources(), b.secrets, rules)
		switch {
		case !yours.Overlaps(change.Path):
			field.Source, field.Overrides = SourceNewDefault, ""
		case !isSet(change, b.NewValues):
			field.Source, field.Overrides = SourceDefault, ""
		}
		b.out.Computed = append(b.out.Computed, field)
	}
}

// isSet reports whether the values have the place of a computed change. They cannot have what
// goes from a list, since that is one value, and looking for each such item would take long.
func isSet(change diff.Change, values map[string]any) bool {
	if change.Op == diff.OpRemove && slices.ContainsFunc(change.Path, func(s diff.Step) bool { return s.IsItem }) {
		return false
	}
	_, set := change.Path.In(values)
	return set
}

// inherited reports whether a path is a subchart's copy of a global value, which
// the global itself stands for.
func inherited(path diff.Path, values map[string]any) bool {
	i := slices.IndexFunc(path, func(step diff.Step) bool { return step.Field == "global" })
	if i < 1 {
		return false
	}
	_, global := path[i:].In(values)
	return global
}

// NewDefaults returns the values that change because the chart's defaults do.
func (r *Release) NewDefaults() []Field {
	return without(r.Computed, func(f Field) bool { return f.Source != SourceNewDefault })
}
