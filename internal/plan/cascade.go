package plan

import (
	"cmp"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Write is what a run does to one object, as far as that can destroy anything.
// Plans, hooks, undos and the checks of an apply all learn their losses from
// Inventory.Predict.
type Write struct {
	release.Ref
	// Live and Next are the object before and after. Each is nil where there is none.
	Live, Next map[string]any
	// Deletes says that Live is deleted, be it to make room for Next.
	Deletes bool
	// Target is the live StatefulSet of ScaleTarget, if there is one.
	Target map[string]any
	// IsHook says that Next is sent as it is, or not at all.
	IsHook bool
	// DeletedAfter says that Next is deleted too, as a hook may be once it has run.
	DeletedAfter bool
	// Retains says that a StatefulSet is made to keep its claims, whatever its policy.
	Retains bool

	// AlsoDeletes are the other objects that go with it, replaceable ones aside.
	AlsoDeletes []Item
	// Unlisted are the kinds among which there may be more.
	Unlisted []release.Ref
	// Spared is why an undo holds back from the write, if it does.
	Spared *Sparing
}

// Searches returns what must be listed to predict the write's casualties. Most
// writes have none.
func (w *Write) Searches() []Search {
	var searches []Search
	if w.Deletes || w.changesOwners() {
		searches = append(searches, Search{Namespace: w.Namespace}) // Any kind can name it as its owner.
	}
	if w.Deletes && w.Is("", "Namespace") {
		searches = append(searches, Search{Namespace: w.Name})
	}
	live, next := statefulSet(w.Live), statefulSet(w.Next)
	scales := next.deletesClaims(WhenScaled) || live.deletesClaims(WhenScaled)
	deletesClaims := scales || w.DeletedAfter && next.deletesClaims(WhenDeleted)
	if _, limits := w.ScaleTarget(); limits || MakesClaims(next) && deletesClaims {
		searches = append(searches, ClaimsIn(w.Namespace), PodsIn(w.Namespace))
	}
	return searches
}

// Predict sets the casualties of writes that are all made.
func (inv Inventory) Predict(writes []*Write) {
	g := newGraph(inv.after(writes))
	roots := make([][]Item, len(writes))
	for i, w := range writes {
		roots[i] = inv.deletedClaims(w.effective(writes))
		for _, owner := range w.NewOwners() {
			if g.items[owner.UID].Terminating {
				roots[i] = append(roots[i], g.items[owner.UID])
			}
		}
		if w.Deletes {
			roots[i] = append(roots[i], Item{Ref: w.Ref, UID: release.UID(w.Live)})
		}
	}
	// An object with several owners may lose them to several writes.
	g.markDeleted(slices.Concat(roots...))

	for i, w := range writes {
		lost := g.reach(roots[i])
		if w.Deletes {
			delete(lost, w.Key())
		}
		maps.DeleteFunc(lost, func(_ release.Key, item Item) bool { return item.replaceable() })
		w.AlsoDeletes = slices.SortedFunc(maps.Values(lost), byImportance)
		w.Unlisted = nil
		for _, search := range w.Searches() {
			w.Unlisted = append(w.Unlisted, inv.unlistedIn(search)...)
		}
	}
}

func (w *Write) usesClaim(claim release.Ref) bool {
	return UsesClaim(w.Live, claim) || UsesClaim(w.Next, claim)
}

// byImportance puts data first, since a message names only the first few.
func byImportance(a, b Item) int {
	rank := func(item Item) int {
		if holdsData(item.Ref) {
			return 0
		}
		return 1
	}
	return cmp.Or(
		rank(a)-rank(b),
		cmp.Compare(a.Resource, b.Resource),
		cmp.Compare(a.Namespace, b.Namespace),
		cmp.Compare(a.Name, b.Name),
	)
}

// A graph says which objects go with which.
type graph struct {
	items map[types.UID]Item
	// dependents are by their owner, and contents by their namespace or CRD.
	dependents map[types.UID][]Item
	contents   map[release.Key][]Item
	deleted    map[types.UID]bool
}

func newGraph(items []Item) *graph {
	g := &graph{
		items:      map[types.UID]Item{},
		dependents: map[types.UID][]Item{},
		contents:   map[release.Key][]Item{},
		deleted:    map[types.UID]bool{},
	}
	for _, item := range items {
		if _, seen := g.items[item.UID]; seen { // Two API groups may serve one object.
			continue
		}
		g.items[item.UID] = item
		for _, owner := range item.Owners {
			g.dependents[owner.UID] = append(g.dependents[owner.UID], item)
		}
		namespace := release.Key{Kind: "Namespace", Name: item.Namespace}
		definition := release.CRDKey(item.Resource)
		g.contents[namespace] = append(g.contents[namespace], item)
		g.contents[definition] = append(g.contents[definition], item)
	}
	return g
}

// markDeleted marks items as deleted, and all that goes with them.
func (g *graph) markDeleted(items []Item) {
	for _, item := range items {
		if g.deleted[item.UID] && item.UID != "" {
			continue
		}
		g.deleted[item.UID] = true
		g.markDeleted(g.following(item))
	}
}

// following returns what the deletion of an item deletes directly.
func (g *graph) following(item Item) []Item {
	if item.livesWithPod() {
		return nil
	}
	// An owner that was not listed exists, or the collector would have dropped its reference.
	survives := func(owner metav1.OwnerReference) bool {
		return !g.deleted[owner.UID] && !g.items[owner.UID].Terminating
	}
	orphaned := without(g.dependents[item.UID], func(dependent Item) bool {
		return slices.ContainsFunc(dependent.Owners, survives)
	})
	return append(orphaned, g.contents[item.Key()]...)
}

// reach returns the roots, and all that goes with them.
func (g *graph) reach(roots []Item) map[release.Key]Item {
	reached := map[release.Key]Item{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		item := queue[0]
		if _, seen := reached[item.Key()]; !seen {
			reached[item.Key()] = item
			queue = append(queue, g.following(item)...)
		}
	}
	return reached
}
