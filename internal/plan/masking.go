package plan

import (
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

// GeneratedText stands in for what a chart makes anew at each render.
const GeneratedText = "(generated)"

// Teach tells secrets what the facts hold. Values are judged last, because
// those that land in a Secret are secret.
func (f *Facts) Teach(secrets *mask.Set) {
	for _, o := range slices.Concat(f.Objects, f.Hooks) {
		if !o.Is("", "Secret") && len(o.Changes) == 0 {
			continue
		}
		for _, version := range []map[string]any{o.Stored, o.Desired, o.Live} {
			secrets.AddObject(version)
		}
	}
	for _, values := range []map[string]any{f.OldValues, f.NewValues} {
		secrets.AddValues(values, f.Sensitive)
	}
	f.Sensitive = slices.Concat(f.Sensitive, secrets.AddLanded(f.OldValues), secrets.AddLanded(f.NewValues))
}

func (b *builder) planValues() {
	var add func(changes []diff.Change)
	var changed []diff.Path
	add = func(changes []diff.Change) {
		for _, change := range changes {
			if parts := change.Split(); len(parts) > 0 { // Each key has its own source.
				add(parts)
				continue
			}
			field := Field{Source: b.sourceOf(change)}
			field.Change, field.Sensitive = b.secrets.Change(change, mask.Rules{Declared: b.Sensitive})
			b.out.Values, changed = append(b.out.Values, field), append(changed, change.Path)
		}
	}
	add(diff.Trees(b.OldValues, b.NewValues))

	diff.Walk(nil, b.NewValues, func(path diff.Path, _ any) {
		if !diff.AnyContains(changed, path) {
			b.out.UnchangedValues++
		}
	})
}

func (b *builder) sourceOf(change diff.Change) string {
	if change.Op == diff.OpRemove {
		return ""
	}
	for _, relates := range []func(diff.Path, diff.Path) bool{diff.Path.Is, diff.Path.Overlaps} {
		for _, source := range slices.Backward(b.ValueSources) {
			if relates(source.Path, change.Path) {
				return source.Place
			}
		}
	}
	return ""
}

var secretData = []diff.Path{diff.Fields("data"), diff.Fields("stringData")}

// objectFields masks and labels an object's changes.
func (b *builder) objectFields(o *ObjectFacts) []Field {
	rules := mask.Rules{Schema: o.IsCRD()}
	if o.Is("", "Secret") {
		rules.Declared = secretData
	}
	fields := []Field{}
	var add func(changes []diff.Change)
	add = func(changes []diff.Change) {
		for _, change := range changes {
			var field Field
			field.Change, field.Sensitive = b.secrets.Change(change, rules)
			hideGenerated(&field, o.Generated)
			// Keep what is hidden apart from what is not.
			if parts := change.Split(); len(parts) > 0 && (field.Sensitive || field.Generated) {
				add(parts)
				continue
			}
			if i := slices.IndexFunc(o.Drift, func(d Drift) bool { return d.Path.Overlaps(change.Path) }); i >= 0 {
				field.Drift, field.Manager = true, o.Drift[i].Manager
			}
			fields = append(fields, field)
		}
	}
	add(o.Changes)
	return fields
}

// hideGenerated replaces what differs between renders, so that the same world
// gives the same plan.
func hideGenerated(field *Field, generated []diff.Change) {
	if field.Op == diff.OpRemove || !slices.ContainsFunc(generated, func(g diff.Change) bool { return g.Path.Overlaps(field.Path) }) {
		return
	}
	field.To = diff.Rewrite(field.Path, field.To, func(path diff.Path, scalar any) any {
		i := slices.IndexFunc(generated, func(g diff.Change) bool { return g.Path.Contains(path) })
		if i < 0 {
			return scalar
		}
		field.Generated = true
		// A real edit may share a text with a generated line.
		lines, moves, ok := movingLines(scalar, generated[i])
		if !ok {
			return GeneratedText
		}
		for n := range lines {
			if moves[n] {
				lines[n] = GeneratedText
			}
		}
		return strings.Join(lines, "\n")
	})
}
