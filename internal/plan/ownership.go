package plan

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// The metadata by which Helm marks a release's objects.
const (
	OwnerNameAnnotation      = "meta.helm.sh/release-name"
	OwnerNamespaceAnnotation = "meta.helm.sh/release-namespace"
	resourcePolicyAnnotation = "helm.sh/resource-policy"
)

// Owner returns the release that an object says it belongs to.
func Owner(object map[string]any) (owner ID, owned bool) {
	owner = ID{Name: annotation(object, OwnerNameAnnotation), Namespace: annotation(object, OwnerNamespaceAnnotation)}
	return owner, owner.Name != ""
}

// MarkedToKeep reports whether an object asks not to be deleted with its release.
func MarkedToKeep(object map[string]any) bool {
	return strings.EqualFold(strings.TrimSpace(annotation(object, resourcePolicyAnnotation)), "keep")
}

func annotation(object map[string]any, key string) string {
	return text(object, "metadata", "annotations", key)
}

// text returns a string field, or "" if there is none.
func text(object map[string]any, fields ...string) string {
	value, _, _ := unstructured.NestedString(object, fields...)
	return value
}

// claims say which of the planned releases want an object, and which drop it.
type claims struct{ wanted, dropped map[Key][]ID }

func indexClaims(facts []*Facts) claims {
	c := claims{wanted: map[Key][]ID{}, dropped: map[Key][]ID{}}
	for _, f := range facts {
		for _, o := range f.Objects {
			switch {
			case o.Role != RoleMember:
			case o.Desired != nil:
				c.wanted[o.Key()] = append(c.wanted[o.Key()], f.ID)
			default:
				c.dropped[o.Key()] = append(c.dropped[o.Key()], f.ID)
			}
		}
	}
	return c
}

// rival returns another planned release that wants the object.
func (b *builder) rival(o *ObjectFacts) (ID, bool) {
	for _, id := range b.claims.wanted[o.Key()] {
		if id != b.ID {
			return id, true
		}
	}
	return ID{}, false
}

// checkOwner reports an object that is not the release's to write. If the
// release adopts it, checkOwner says from where.
func (b *builder) checkOwner(o *ObjectFacts) (adopted string) {
	owner, owned := Owner(o.Live)
	if o.Role != RoleMember || owner == b.ID {
		return ""
	}
	if rival, contested := b.rival(o); contested {
		b.report(Blocker, CodeOwnedElsewhere, &o.Ref, "%s is also claimed by release %s. Rename it in one of them.", o.Ref, rival)
		return ""
	}
	if o.Live == nil || !owned && o.Stored != nil && !o.Tentative {
		return ""
	}
	belongs := "belongs to no release"
	if owned {
		belongs = "belongs to release " + owner.String()
	}
	if slices.Contains(b.claims.dropped[o.Key()], owner) {
		return "moves here from release " + owner.String()
	}
	if !b.Policy.TakeOwnership {
		b.report(Blocker, CodeOwnedElsewhere, &o.Ref, "%s exists and %s. Rename it, or set takeOwnership: true to adopt it.", o.Ref, belongs)
	}
	return "now " + belongs
}

// disposal decides what becomes of an object that the release no longer wants.
func (b *builder) disposal(o *ObjectFacts) (ObjectAction, string) {
	if rival, moves := b.rival(o); moves {
		return Keep, "moves to release " + rival.String()
	}
	switch owner, owned := Owner(o.Live); {
	case owned && owner != b.ID:
		return Keep, "belongs to release " + owner.String()
	case !owned && o.Tentative:
		return Keep, "was made by someone else"
	}
	if b.Policy.KeepResources {
		return Keep, "keepResources"
	}
	if slices.Contains(b.Policy.Spare, o.Key()) {
		return Keep, "was there before this run"
	}
	if MarkedToKeep(o.Live) || MarkedToKeep(o.Stored) {
		return Keep, resourcePolicyAnnotation + ": keep"
	}
	return Delete, ""
}

func (b *builder) checkDuplicates(o *ObjectFacts) {
	for _, hook := range b.Hooks {
		if hook.Key() == o.Key() && hook.runsBefore() && hook.Lingers && o.Live == nil {
			b.report(Blocker, CodeDuplicateObject, &o.Ref, "%s is made by %s and, before that, by a %s hook. Remove or rename one.", o.Ref, strings.Join(o.Templates, " and "), hook.Event)
		}
	}
	if len(o.Templates) < 2 || !b.Action.MakesRevision() || o.Role != RoleMember {
		return
	}
	// Helm only trips over a duplicate when it has to create it.
	severity, consequence := Blocker, ""
	if o.Live != nil {
		severity, consequence = Warning, " The last one wins."
	}
	b.report(severity, CodeDuplicateObject, &o.Ref, "%s is made more than once, by %s.%s Remove or rename all but one.",
		o.Ref, strings.Join(o.Templates, " and "), consequence)
}

// checkDisplaced reports what is lost when Helm makes room for a hook.
func (b *builder) checkDisplaced(hook *ObjectFacts) {
	if hook.Displaced == nil {
		return
	}
	if owner, owned := Owner(hook.Displaced); owned && owner != b.ID {
		b.report(Blocker, CodeOwnedElsewhere, &hook.Ref, "A %s hook would replace %s, which belongs to release %s. Rename one of them.", hook.Event, hook.Ref, owner)
	}
	if lost := lostWith(hook.Ref, hook.Displaced); lost != "" {
		b.report(Blocker, CodeDataLoss, &hook.Ref,
			"%s is a %s hook, so it will be deleted first, with %s. To go on, confirm in the terminal UI or pass --allow data-loss; noHooks: true leaves it alone.", hook.Ref, hook.Event, lost)
	}
}
