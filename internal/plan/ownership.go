package plan

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// An ownership says what the planned releases want with each object.
type ownership struct {
	wanted, dropped map[identity][]release.ID
	unmanaged       map[release.Key]string
}

// An identity is an object's UID, which it has in every API group that serves it,
// or else its key.
type identity struct {
	uid types.UID
	key release.Key
}

func (o *ObjectFacts) identity() identity {
	if uid := release.UID(o.Live); uid != "" {
		return identity{uid: uid}
	}
	return identity{key: o.Key()}
}

func indexOwnership(facts []*Facts) ownership {
	c := ownership{
		wanted:    map[identity][]release.ID{},
		dropped:   map[identity][]release.ID{},
		unmanaged: map[release.Key]string{},
	}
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

func claimants(index map[identity][]release.ID, o *ObjectFacts) []release.ID {
	return slices.Concat(index[o.identity()], index[identity{key: o.Key()}])
}

// otherClaimant returns another planned release that wants the object.
func (b *builder) otherClaimant(o *ObjectFacts) (release.ID, bool) {
	for _, id := range claimants(b.ownership.wanted, o) {
		if id != b.ID {
			return id, true
		}
	}
	return release.ID{}, false
}

// checkOwner reports an object that is not the release's to write. If the
// release adopts it, checkOwner says from where.
func (b *builder) checkOwner(o *ObjectFacts) (adopted string) {
	owner, owned := release.Owner(o.Live)
	if o.Role != RoleMember || owner == b.ID {
		return ""
	}
	if other, contested := b.otherClaimant(o); contested {
		b.report(Blocker, CodeOwnedElsewhere, o, "%s is also claimed by release %s. Rename it in one of them.", o.Ref, other)
		return ""
	}
	if o.Live == nil {
		return ""
	}
	if !owned && o.Stored != nil && !o.Tentative {
		return o.formerRole()
	}
	belongs := "belongs to no release"
	if owned {
		belongs = "belongs to release " + owner.String()
	}
	if slices.Contains(claimants(b.ownership.dropped, o), owner) {
		return "moves here from release " + owner.String()
	}
	if !b.Policy.TakeOwnership {
		b.report(Blocker, CodeOwnedElsewhere, o, "%s exists and %s. Rename it, or %s to adopt it.",
			o.Ref, belongs, b.OneOff.HowTo(release.SetTakeOwnership))
	}
	return "now " + belongs
}

// wasHook reports whether the records have a member's live object as a hook.
func (o *ObjectFacts) wasHook() bool { return release.IsHook(o.Stored) }

// formerRole says how the release came by an object, unless it was as a member.
func (o *ObjectFacts) formerRole() string {
	switch _, member := release.Owner(o.Stored); {
	case o.wasHook():
		return "was a hook"
	case !member && o.IsCRD():
		return "was in the chart's crds folder"
	default:
		return ""
	}
}

// ReasonSpared is why an undo keeps an object that the run adopted.
const ReasonSpared = "was there before this run"

// disposal decides what becomes of an object that the release no longer wants.
func (b *builder) disposal(o *ObjectFacts) (ObjectAction, string) {
	if other, moves := b.otherClaimant(o); moves {
		return Keep, "moves to release " + other.String()
	}
	whyProvided, provided := b.ownership.unmanaged[o.Key()]
	switch owner, owned := release.Owner(o.Live); {
	case owned && owner != b.ID:
		return Keep, "belongs to release " + owner.String()
	case !owned && o.Tentative:
		return Keep, "was made by someone else"
	case b.Action == Uninstall && b.Policy.KeepResources:
		return Keep, "keepResources"
	case slices.Contains(b.Policy.Spare, o.Key()):
		return Keep, ReasonSpared
	case provided:
		return Keep, whyProvided
	case o.Is("", "Namespace") && o.Name == b.Namespace && b.Action != Uninstall:
		return Keep, "holds the release"
	case release.MarkedToKeep(o.Live), release.MarkedToKeep(o.Stored):
		return Keep, release.PolicyAnnotation + ": keep"
	case o.Stray:
		return Delete, "left by a revision that is no longer in the history"
	default:
		return Delete, ""
	}
}

func (b *builder) checkDuplicates(o *ObjectFacts) {
	for _, hook := range b.Hooks {
		if hook.Key() == o.Key() && hook.runsBefore() && hook.Lingers && o.Live == nil {
			b.report(Blocker, CodeDuplicateObject, o, "%s is made by %s and, before that, by a %s hook. Remove or rename one.",
				o.Ref, strings.Join(o.Templates, " and "), hook.Event)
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
	b.report(severity, CodeDuplicateObject, o, "%s is made more than once, by %s.%s Remove or rename all but one.",
		o.Ref, strings.Join(o.Templates, " and "), consequence)
}

// checkDisplaced reports an object that Helm would delete to make room for a hook,
// and that is not the release's.
func (b *builder) checkDisplaced(hook *ObjectFacts) {
	if hook.Stranger != "" {
		b.report(Blocker, CodeOwnedElsewhere, hook,
			"A %s hook would replace %s, which %s. Rename one of them, or pass --allow owned-elsewhere to delete it.",
			hook.Event, hook.Ref, hook.Stranger)
	}
}
