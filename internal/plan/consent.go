package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Losses are what the plan of a release said would go with its writes. An apply
// predicts them again, and stops at one that is not among these.
type Losses struct {
	Named []types.UID `json:"named"`
	// Unlisted are the kinds that the plan could not list.
	Unlisted []string `json:"unlisted"`
}

// Losses returns what was predicted for the release's writes.
func (f *Facts) Losses() *Losses {
	named, unlisted := sets.New[types.UID](), sets.New[string]()
	for _, o := range slices.Concat(f.Objects, f.Hooks) {
		if o.Write == nil {
			continue
		}
		for _, item := range o.Write.AlsoDeletes {
			named.Insert(item.UID)
		}
		for _, kind := range o.Write.Unlisted {
			unlisted.Insert(kind.Kind)
		}
	}
	return &Losses{Named: sets.List(named), Unlisted: sets.List(unlisted)}
}

// missed reports whether the plan could not have seen an item. A plan of version
// 0.1.0 has no Losses, and looked for nothing.
func (l *Losses) missed(item Item) bool {
	return l == nil || slices.Contains(l.Unlisted, item.Kind) ||
		slices.ContainsFunc(item.Owners, func(owner metav1.OwnerReference) bool {
			return slices.Contains(l.Unlisted, owner.Kind)
		})
}

// A Consent is what the apply of a release may destroy.
type Consent struct {
	Losses *Losses
	// DataLoss says that the plan has a data-loss finding, which was accepted.
	DataLoss bool
	// Undo is the footprint of the run that the apply takes back, if it does.
	Undo *Footprint
	// Begun holds the releases of the run, once that may have written. RanHooks says
	// that this release's hooks have.
	Begun    []release.ID
	RanHooks bool
}

// Exceeded returns a write, and an object that would go with it without consent.
func (c Consent) Exceeded(writes []*Write) (by *Write, lost Item) {
	named := sets.New[types.UID]()
	if c.Losses != nil {
		named.Insert(c.Losses.Named...)
	}
	for _, w := range writes {
		for _, item := range w.AlsoDeletes {
			if !named.Has(item.UID) && !c.covers(w, item) {
				return w, item
			}
		}
	}
	return nil, Item{}
}

func (c Consent) covers(w *Write, item Item) bool {
	switch {
	case item.Is("", volumeKind): // Its claim decides.
		return true
	case holdsData(item.Ref):
		return c.DataLoss && c.Losses.missed(item) || c.Undo != nil && c.Undo.madeClaim(w, item)
	case item.controller() != nil, c.Losses.missed(item): // What a controller makes comes and goes.
		return true
	case c.RanHooks && w.Is("", "Namespace") && item.Namespace == w.Name: // Nothing marks what a hook's pod makes.
		return true
	default:
		return c.Begun != nil && item.IsHook ||
			slices.Contains(c.Begun, item.Release) || slices.Contains(c.Begun, item.RecordOf)
	}
}
