package plan

import (
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// What stands in for a value that a chart makes anew at each render.
const (
	GeneratedText    = "(generated)"
	WasGeneratedText = "(generated, old)"
)

// RegisterSecrets tells secrets what the facts hold. Values are judged last, because
// those that land in a Secret are secret.
func (f *Facts) RegisterSecrets(secrets *mask.Set) {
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

var secretData = []diff.Path{diff.Fields("data"), diff.Fields("stringData")}

// MaskRules returns what is secret in an object, given its declared fields.
func MaskRules(object release.Ref, declared []diff.Path) mask.Rules {
	if object.Is("", "Secret") {
		declared = slices.Concat(declared, secretData)
	}
	return mask.Rules{Declared: diff.SetOf(declared), Schema: object.IsCRD()}
}

// objectFields masks and labels an object's changes.
func (b *builder) objectFields(o *ObjectFacts) []Field {
	rules := MaskRules(o.Ref, o.Sensitive)
	generated := diff.IndexChanges(o.Generated)
	drift := diff.IndexBy(o.Drift, func(d Drift) diff.Path { return d.Path })
	fields := []Field{}
	var add func(changes []diff.Change)
	add = func(changes []diff.Change) {
		for _, change := range changes {
			var field Field
			field.Change, field.Sensitive = b.secrets.Change(change, rules)
			hideGenerated(&field, change.Path, generated.Overlapping(change.Path))
			// Keep what is hidden apart from what is not.
			if parts := change.Split(); len(parts) > 0 && (field.Sensitive || field.Generated) {
				add(parts)
				continue
			}
			if drifted := drift.Overlapping(change.Path); len(drifted) > 0 {
				field.Drift, field.Manager = true, drifted[0].Manager
			}
			fields = append(fields, field)
		}
	}
	add(o.Changes)
	b.attachLists(o, fields, rules, generated)
	if b.fields == nil {
		b.fields = map[*ObjectFacts][]Field{}
	}
	b.fields[o] = fields
	return fields
}

// hideGenerated replaces what differs between renders, so that the same world
// gives the same plan. generated are the changes that overlap the field.
func hideGenerated(field *Field, at diff.Path, generated []diff.Change) {
	if field.Op == diff.OpRemove || len(generated) == 0 {
		return
	}
	hide := func(tree any, label string) any {
		return diff.Rewrite(at, tree, func(path diff.Path, scalar any) any {
			i := slices.IndexFunc(generated, func(g diff.Change) bool { return g.Path.Contains(path) })
			if i < 0 || scalar == nil {
				return scalar
			}
			field.Generated = true
			// A real edit may share a text with a generated line.
			lines, moves, ok := movingLines(scalar, generated[i])
			if !ok {
				return label
			}
			for n := range lines {
				if moves[n] {
					lines[n] = label
				}
			}
			return strings.Join(lines, "\n")
		})
	}
	// The old value tells a reviewer nothing, and may be a password in use.
	field.From, field.To = hide(field.From, WasGeneratedText), hide(field.To, GeneratedText)
}
