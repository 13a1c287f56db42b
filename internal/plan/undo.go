package plan

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Footprint tells what a run made from what was there before it, or is
// someone else's. An undo deletes only the first.
type Footprint struct {
	// Found holds objects that were there before the run.
	Found sets.Set[types.UID]
	// ClaimsListed holds the namespaces whose claims are all in Found.
	ClaimsListed sets.Set[string]
	// Hooks holds the objects that the run's hooks are.
	Hooks sets.Set[types.UID]
	// Installed holds the releases whose whole history the run wrote.
	Installed sets.Set[release.ID]
}

// With returns the footprint of both.
func (f Footprint) With(other Footprint) Footprint {
	return Footprint{
		Found:        f.Found.Union(other.Found),
		ClaimsListed: f.ClaimsListed.Union(other.ClaimsListed),
		Hooks:        f.Hooks.Union(other.Hooks),
		Installed:    f.Installed.Union(other.Installed),
	}
}

// madeClaim reports whether the run had the StatefulSet of a write make a claim.
func (f Footprint) madeClaim(w *Write, claim Item) bool {
	return w.usesClaim(claim.Ref) && f.ClaimsListed.Has(claim.Namespace) && claim.UID != "" && !f.Found.Has(claim.UID)
}

// A Sparing is why an undo holds back from a write.
type Sparing struct {
	// Items would go with the object. If there are none, it is the object itself
	// that was there before, unless Blind.
	Items []Item
	// Blind says that its contents could not be listed.
	Blind bool
	// Deletion says that the write was to delete the object.
	Deletion bool
}

// Spare changes the writes of an undo until they destroy only what the run made.
// A StatefulSet retains its claims; any other write is not made.
func (inv Inventory) Spare(writes []*Write, run Footprint) {
	for _, w := range writes {
		if w.Deletes && run.Found.Has(release.UID(w.Live)) {
			w.holdBack(&Sparing{})
		}
	}
	// What stays may be in a namespace that was to go.
	for changed := true; changed; {
		changed = false
		inv.Predict(writes)
		made := inv.madeBy(run, writes)
		for _, w := range writes {
			foreign := without(w.AlsoDeletes, made)
			isClaim := func(item Item) bool { return w.usesClaim(item.Ref) }
			switch {
			case w.Deletes && slices.ContainsFunc(foreign, func(item Item) bool { return item.UID == "" }):
				w.holdBack(&Sparing{Blind: true}) // Claims that cannot be listed cannot be released.
			case !w.Retains && !w.IsHook && slices.ContainsFunc(foreign, isClaim):
				claims := slices.DeleteFunc(foreign, func(item Item) bool { return !isClaim(item) })
				w.Retains = true
				w.Spared = &Sparing{Items: claims}
			case len(foreign) > 0:
				w.holdBack(&Sparing{Items: foreign})
			case w.Deletes && inv.hidesContents(w):
				w.holdBack(&Sparing{Blind: true})
			default:
				continue
			}
			changed = true
		}
	}
}

func (w *Write) holdBack(why *Sparing) {
	why.Deletion = w.Deletes
	*w = Write{Ref: w.Ref, Live: w.Live, IsHook: w.IsHook, Spared: why}
}

// HeldBack reports whether an undo leaves the object as it is.
func (w *Write) HeldBack() bool { return w != nil && w.Spared != nil && !w.Retains }

func (inv Inventory) hidesContents(w *Write) bool {
	// A volume that was provisioned for a claim is named after it.
	if volume := release.Text(w.Live, "spec", "volumeName"); w.Is("", claimKind) && inv.VolumesUnlisted {
		return volume != "" && volume != "pvc-"+string(release.UID(w.Live))
	}
	return slices.ContainsFunc(w.Unlisted, func(kind release.Ref) bool {
		defined := w.IsCRD() && kind.Is(release.Text(w.Live, "spec", "group"), release.Text(w.Live, "spec", "names", "kind"))
		return defined || w.Is("", "Namespace") && kind.Namespace == w.Name
	})
}

// madeBy returns a test of whether the run made an item.
func (inv Inventory) madeBy(run Footprint, writes []*Write) func(Item) bool {
	deleted := sets.New[types.UID]()
	for _, w := range writes {
		if w.Deletes {
			deleted.Insert(release.UID(w.Live))
		}
	}
	items := newGraph(inv.Items).items
	return func(item Item) bool {
		for range len(items) + 1 { // Owners can form a circle.
			madeClaim := func(w *Write) bool { return run.madeClaim(w, item) }
			switch {
			case item.UID == "", run.Found.Has(item.UID):
				return false
			case deleted.Has(item.UID), run.Hooks.Has(item.UID), run.Installed.Has(item.RecordOf):
				return true
			case slices.ContainsFunc(writes, madeClaim):
				return true
			}
			// A controller may also adopt what is older than its own object.
			reference := item.controller()
			if reference == nil {
				return false
			}
			owner, exists := items[reference.UID]
			if !exists || item.Created.Before(owner.Created) {
				return false
			}
			item = owner
		}
		return false
	}
}

// WhySpared says what an undo leaves of a write, and why. Objects outside namespace
// are named with theirs.
func (w *Write) WhySpared(namespace string) string {
	items := enumerateItems(w.Spared.Items, namespace)
	switch {
	case w.IsHook:
		return fmt.Sprintf("The hook %s does not run, since it would delete what this run did not make.", w.Ref)
	case w.Retains && w.Deletes:
		return fmt.Sprintf("The claims of %s stay, since this run did not make %s.", w.Ref, items)
	case w.Retains:
		return fmt.Sprintf("%s is left with %s: Retain, since scaling back would delete %s, which this run did not make.",
			w.Ref, WhenScaled, items)
	case w.Spared.Blind:
		return fmt.Sprintf("%s stays, since these credentials may not list what would go with it. "+
			"Check that, and delete it yourself before you try again.", w.Ref)
	case items != "" && !w.Spared.Deletion:
		return fmt.Sprintf("%s stays as it is, since going back would delete %s, which this run did not make.", w.Ref, items)
	case items != "":
		return fmt.Sprintf("%s stays, since deleting it would delete %s, which this run did not make.", w.Ref, items)
	default:
		return fmt.Sprintf("%s stays as it is, since the only way back is to delete it.", w.Ref)
	}
}

// NotUndone returns what the plan of an undo says that it leaves.
func (r *Release) NotUndone() []string { return r.messages(CodeNotUndone) }
