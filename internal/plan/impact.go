package plan

import (
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/impact"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// An Impact is one line of what a release's changes mean. It never blocks.
type Impact struct {
	Topic impact.Topic `json:"topic"`
	// Severity is Warning for what is gained, widened or lost for good, and else Note.
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Object and Path lead to the change behind it, or to the first if there are several.
	Object *release.Ref `json:"object,omitempty"`
	Path   diff.Path    `json:"path,omitempty"`
}

// planImpact goes by what was planned for each object, so it comes after that.
func (b *builder) planImpact() {
	if len(b.out.Objects)+len(b.out.Hooks)+len(b.PodsToRestart) == 0 {
		return
	}
	actions := map[int]ObjectAction{}
	for _, planned := range b.out.Objects {
		actions[planned.Index] = planned.Action
	}
	r := impact.Release{Namespace: b.Namespace, Install: b.Action == Install}
	for i, o := range b.Objects {
		object := impact.Object{Ref: o.Ref, Before: o.Live, After: o.Live}
		switch action := actions[i]; {
		case action == Delete:
			object.After = nil
		case action == Create, action == Recreate, action != "" && action != Keep && len(o.Changes) > 0:
			object.After, object.NewTemplate, object.Replaced = o.outcome(), o.changesTemplate(), action == Recreate
		}
		object.Replaced = object.Replaced || entry{ObjectFacts: o, of: b.Facts}.restarted()
		r.Objects = append(r.Objects, b.concealed(o, object))
	}
	for _, hook := range b.Hooks {
		object := impact.Object{Ref: hook.Ref, After: hook.Desired, Hook: true}
		switch {
		case hook.Write.HeldBack():
			continue
		case hook.Live != nil: // A CRD, which is updated and stays.
			object = impact.Object{Ref: hook.Ref, Before: hook.Live, After: hook.outcome()}
		case b.ranBefore(hook):
			object.Before = hook.Stored
		}
		r.Objects = append(r.Objects, b.concealed(hook, object))
	}
	b.out.Impact = impactOf(r, b.secrets)
}

// ranBefore reports whether the deployed version of a hook has had an occasion to run. What that
// one could do is no news.
func (b *builder) ranBefore(hook *ObjectFacts) bool {
	events := release.Text(hook.Stored, "metadata", "annotations", release.HookAnnotation)
	return b.Action != Install && (strings.Contains(events, "install") || strings.Contains(events, "test") ||
		strings.Contains(events, "upgrade") && b.Head.Revision > 1)
}

// impact returns what going from the one snapshot to the other would mean. Any hook but a test may run.
func (c *comparison) impact(b *builder) []Impact {
	r := impact.Release{Namespace: c.Namespace, FormerNamespace: c.from.Namespace, Install: c.action == Install}
	for _, o := range c.Objects {
		object := impact.Object{Ref: o.Ref, Before: o.Stored, After: o.Desired, NewTemplate: o.changesTemplate()}
		if o.Desired != nil && o.Stored != nil && len(o.Changes) == 0 {
			object.After = o.Stored // They may differ by chance.
		}
		latest := o.Desired
		if latest == nil {
			latest = o.Stored
		}
		object.Hook = release.IsHook(latest)
		if !strings.HasPrefix(release.Text(latest, "metadata", "annotations", release.HookAnnotation), "test") {
			r.Objects = append(r.Objects, b.concealed(o, object))
		}
	}
	return impactOf(r, b.secrets)
}

func impactOf(r impact.Release, secrets *mask.Set) []Impact {
	var all []Impact
	for _, item := range impact.Of(r, secrets) {
		severity := Note
		if item.Warning {
			severity = Warning
		}
		all = append(all, Impact{item.Topic, severity, item.Message, item.Object, item.Path})
	}
	return all
}

// concealed hides the fields that are secret by their place, which no search of a message would find,
// and those that differ between renders, so that the same world gives the same plan.
func (b *builder) concealed(o *ObjectFacts, object impact.Object) impact.Object {
	// What stood in the place of a new secret is known only from the change.
	replaced := slices.DeleteFunc(slices.Clone(b.fields[o]), func(f Field) bool {
		return !f.Sensitive || f.Op != diff.OpChange
	})
	if len(o.Sensitive)+len(o.Generated)+len(replaced) == 0 || o.Is("", "Secret", "ConfigMap") {
		return object
	}
	sensitive, generated := diff.SetOf(o.Sensitive), diff.IndexChanges(o.Generated)
	replacedAt := diff.IndexBy(replaced, func(f Field) diff.Path { return f.Path })
	hide := func(tree, other map[string]any, label string) map[string]any {
		if tree == nil {
			return nil
		}
		hidden, _ := diff.Rewrite(nil, tree, func(path diff.Path, scalar any) any {
			_, isBool := scalar.(bool)
			switch {
			case scalar == nil || isBool || len(path) == 2 && path[0].Field == "metadata":
				return scalar // Names tie objects together, and a switch is what a rule is there to tell.
			case path.LastField() != "name" && slices.ContainsFunc(generated.Containing(path), func(g diff.Change) bool {
				return differsAt(g, path[len(g.Path):])
			}):
				return GeneratedText
			case label == mask.Old && !sensitive.Contains(path):
				return shownBefore(replacedAt.Containing(path), path, scalar)
			case b.secrets.Reveal || !sensitive.Contains(path):
				return scalar
			}
			if counterpart, has := path.In(other); has && !diff.Equal(scalar, counterpart) {
				return label
			}
			return mask.Hidden
		}).(map[string]any)
		return hidden
	}
	object.Before, object.After = hide(object.Before, object.After, mask.Old), hide(object.After, object.Before, mask.New)
	return object
}

// differsAt reports whether the sides of a change differ at a path below it.
func differsAt(change diff.Change, below diff.Path) bool {
	from, _ := below.In(change.From)
	to, _ := below.In(change.To)
	return !diff.Equal(from, to)
}

// shownBefore returns an old text as the diff shows it, if that hides a predecessor of a secret in it.
func shownBefore(containing []Field, path diff.Path, scalar any) any {
	for _, f := range containing {
		shown, _ := path[len(f.Path):].In(f.From)
		if text, _ := shown.(string); strings.Contains(text, mask.Old) {
			return text
		}
	}
	return scalar
}
