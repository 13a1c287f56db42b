package plan

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// The metadata by which Helm marks a release's objects.
const (
	OwnerNameAnnotation      = "meta.helm.sh/release-name"
	OwnerNamespaceAnnotation = "meta.helm.sh/release-namespace"
	HookAnnotation           = "helm.sh/hook"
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

// claims say what the planned releases want with each object.
type claims struct {
	wanted, dropped map[identity][]ID
	unmanaged       map[Key]string
}

// An identity is an object's UID, which it has in every API group that serves it,
// or else its key.
type identity struct {
	uid types.UID
	key Key
}

func (o *ObjectFacts) identity() identity {
	if uid := uidOf(o.Live); uid != "" {
		return identity{uid: uid}
	}
	return identity{key: o.Key()}
}

func indexClaims(facts []*Facts) claims {
	c := claims{wanted: map[identity][]ID{}, dropped: map[identity][]ID{}, unmanaged: map[Key]string{}}
	for _, f := range facts {
		maps.Copy(c.unmanaged, f.Unmanaged)
		for _, o := range f.Objects {
			if o.Role != RoleMember {
				continue
			}
			claimants := c.dropped
			if o.Desired != nil {
				claimants = c.wanted
			}
			// Another release may be unable to read it, and know it only by its key.
			for _, id := range slices.Compact([]identity{o.identity(), {key: o.Key()}}) {
				claimants[id] = append(claimants[id], f.ID)
			}
		}
	}
	return c
}

func claimants(index map[identity][]ID, o *ObjectFacts) []ID {
	return slices.Concat(index[o.identity()], index[identity{key: o.Key()}])
}

// rival returns another planned release that wants the object.
func (b *builder) rival(o *ObjectFacts) (ID, bool) {
	for _, id := range claimants(b.claims.wanted, o) {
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
	if slices.Contains(claimants(b.claims.dropped, o), owner) {
		return "moves here from release " + owner.String()
	}
	if !b.Policy.TakeOwnership {
		b.report(Blocker, CodeOwnedElsewhere, &o.Ref, "%s exists and %s. Rename it, or set takeOwnership: true to adopt it.", o.Ref, belongs)
	}
	return "now " + belongs
}

// ReasonSpared is why an undo keeps an object that the run adopted.
const ReasonSpared = "was there before this run"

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
		return Keep, ReasonSpared
	}
	if reason, provided := b.claims.unmanaged[o.Key()]; provided {
		return Keep, reason
	}
	if o.Is("", "Namespace") && o.Name == b.Namespace && b.Action != Uninstall {
		return Keep, "holds the release"
	}
	if MarkedToKeep(o.Live) || MarkedToKeep(o.Stored) {
		return Keep, resourcePolicyAnnotation + ": keep"
	}
	if o.Stray {
		return Delete, "left by a revision that is no longer in the history"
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

// checkDisplaced reports an object that Helm would delete to make room for a hook,
// and that is not the release's.
func (b *builder) checkDisplaced(hook *ObjectFacts) {
	if hook.Stranger != "" {
		b.report(Blocker, CodeOwnedElsewhere, &hook.Ref,
			"A %s hook would replace %s, which %s. Rename one of them, or pass --allow owned-elsewhere to delete it.",
			hook.Event, hook.Ref, hook.Stranger)
	}
}
