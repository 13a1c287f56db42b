package plan

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// dataIn says what data goes when an object of a kind is deleted, if any does.
func dataIn(ref release.Ref) string {
	switch {
	case ref.Is("", claimKind, volumeKind):
		return "the data on its volume"
	case ref.Is("", "Namespace"):
		return "everything in it"
	case ref.IsCRD():
		return "every object of its kind"
	default:
		return ""
	}
}

// holdsData reports whether deleting the object needs the user's consent.
func holdsData(ref release.Ref) bool { return dataIn(ref) != "" }

// AssignWrites sets the Write of each object and hook that may destroy something,
// unless it has one, and returns those of each release.
func AssignWrites(facts []*Facts) [][]*Write {
	owners := indexOwnership(facts)
	writes := make([][]*Write, len(facts))
	for i, f := range facts {
		b := builder{Facts: f, Action: f.State.Action(), ownership: owners}
		for _, o := range slices.Concat(f.Objects, f.Hooks) {
			if o.Write == nil {
				o.Write = b.writeOf(o)
			}
			if o.Write != nil {
				writes[i] = append(writes[i], o.Write)
			}
		}
	}
	return writes
}

func (b *builder) writeOf(o *ObjectFacts) *Write {
	w := &Write{Ref: o.Ref, Live: o.Live, Next: o.Next}
	switch {
	case b.LeavesAlone(o):
		return nil
	case o.Role == RoleHook:
		w.IsHook = true
		w.DeletedAfter = o.DeletedAfter
		w.Live, w.Next = o.Displaced, o.Desired
		w.Deletes = o.Displaced != nil
		// A hook's own leftover is no loss, so that a rollback can run the hook again.
		if b.Undo != nil && w.Deletes && (o.Stranger != "" || holdsData(o.Ref) && !b.Undo.Hooks.Has(release.UID(w.Live))) {
			w.holdBack(&Sparing{})
		}
	case o.Dropped():
		action, _ := b.disposal(o)
		w.Deletes = action == Delete
	case !o.Writes():
		return nil
	case b.recreates(o):
		w.Deletes = true
		w.Next = o.Desired
	case b.Undo != nil && o.Live != nil &&
		(o.DryRun.Refusal.Immutable() || holdsData(o.Ref) && o.DryRun.Refusal.Is("Invalid")):
		w.holdBack(&Sparing{}) // A claim that has grown cannot shrink, and that must not stop the rest.
	}
	if len(w.Searches()) == 0 && w.Spared == nil {
		return nil
	}
	return w
}

// casualties returns what goes with an object, less what its release deletes anyway.
func (b *builder) casualties(o *ObjectFacts) []Item {
	if len(o.Write.AlsoDeletes) == 0 {
		return nil
	}
	if b.deleted == nil {
		b.deleted = map[release.Key]bool{}
		for _, other := range b.Objects {
			b.deleted[other.Key()] = other.Write != nil && other.Write.Deletes && other.Desired == nil
		}
	}
	return without(o.Write.AlsoDeletes, func(item Item) bool { return b.deleted[item.Key()] })
}

// checkLoss reports what the write of an object or a hook destroys, and returns
// the other objects among that.
func (b *builder) checkLoss(o *ObjectFacts) (alsoDeletes []release.Ref) {
	w := o.Write
	if w == nil {
		return nil
	}
	casualties := b.casualties(o)
	if w.Spared != nil {
		b.report(Warning, CodeNotUndone, o, "%s", w.WhySpared(b.Namespace))
	}
	for _, item := range casualties {
		item.Name = b.secrets.Name(item.Name)
		alsoDeletes = append(alsoDeletes, item.Ref)
	}
	if len(w.Unlisted) > 0 {
		b.leaveUnverified("what goes with "+o.String(), "these credentials may not list every kind")
	}

	var data string
	if w.Deletes {
		data = dataIn(o.Ref)
	}
	named := enumerateItems(casualties, b.Namespace)
	switch {
	case data != "" && named != "":
		b.reportDataLoss(o, data+": "+named)
	case data != "":
		b.reportDataLoss(o, data)
	case slices.ContainsFunc(casualties, func(item Item) bool { return holdsData(item.Ref) }):
		b.reportDataLoss(o, named)
	case w.Deletes && !w.Retains && statefulSet(w.Live).deletesClaims(WhenDeleted):
		b.reportDataLoss(o, "its pods' volumes")
	case named != "" && b.Undo == nil && !w.Deletes:
		b.report(Warning, CodeDeletesDependents, o,
			"%s gets an owner that is gone, so Kubernetes will delete %s. Correct its ownerReferences.", o.Ref, named)
	case named != "" && b.Undo == nil:
		b.report(Warning, CodeDeletesDependents, o,
			"Kubernetes will delete %s with %s, their owner. To keep one, remove its ownerReferences first.", named, o.Ref)
	}
	return alsoDeletes
}

func (b *builder) reportDataLoss(o *ObjectFacts, lost string) {
	if b.Undo != nil { // All else was spared.
		b.report(Warning, CodeDataLoss, o, "%s will be deleted, with %s. This run made it.", o.Ref, lost)
		return
	}
	cause, way := "will be deleted, with", "annotate it "+release.PolicyAnnotation+"=keep"
	switch {
	case o.Role == RoleHook && o.Write.Deletes:
		cause, way = "is a "+o.Event+" hook, so it will be deleted first, with", b.OneOff.HowTo(release.SetNoHooks)
	case o.Role == RoleHook:
		cause, way = "is a "+o.Event+" hook, and will delete", b.OneOff.HowTo(release.SetNoHooks)
	case o.Write.Target != nil:
		cause, way = "will scale its StatefulSet down, which deletes", "raise maxReplicas or set "+WhenScaled+": Retain"
	case o.Write.changesOwners():
		cause, way = "will be tied to an owner or a claim that is gone, which deletes", "leave that change out"
	case !o.Write.Deletes:
		cause, way = "will be scaled down, which deletes", "keep its replicas or set "+WhenScaled+": Retain"
	case o.Desired != nil:
		way = "undo the change to its immutable field"
	}
	b.report(Blocker, CodeDataLoss, o,
		"%s %s %s. To go on, confirm in the terminal UI or pass --allow data-loss; to keep the data, %s.",
		o.Ref, cause, lost, way)
}

func enumerateItems(items []Item, namespace string) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.Kind + " " + item.NameIn(namespace)
	}
	return enumerate(names)
}

// checkClaims says what becomes of the claims that a StatefulSet has made.
func (b *builder) checkClaims(o *ObjectFacts, action ObjectAction) {
	templates := diff.Fields("spec", "volumeClaimTemplates")
	_, has := templates.In(o.Live)
	if !has || !o.Is("apps", "StatefulSet") || statefulSet(o.Live).deletesClaims(WhenDeleted) {
		return
	}
	switch {
	case action == Delete:
		b.report(Note, CodeKeepsClaims, o,
			"The claims of %s stay, with their data. Delete them yourself once you are sure.", o.Ref)
	case action == Recreate && diff.IndexChanges(o.Changes).Overlaps(templates):
		b.report(Warning, CodeKeepsClaims, o,
			"The claims that %s already has keep their size and class. Change each of them too.", o.Ref)
	}
}
