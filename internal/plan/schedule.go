package plan

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Schedule holds the objects and hooks of all releases of a plan, and knows which
// of them are written before which.
type Schedule struct {
	releases []*Facts
	// entries are in the order of each release's writes.
	entries []entry
	byKey   map[release.Key][]entry
	// needs holds all that each release needs, directly or not.
	needs map[release.ID]sets.Set[release.ID]
	// changed holds what is written or deleted in each namespace, with "" for the cluster's scope.
	changed map[string][]entry
	// bindings are those of RBAC.
	bindings []entry
	// quotas are those that are written or deleted.
	quotas []entry
}

// An entry is an object or a hook, with its release.
type entry struct {
	*ObjectFacts
	of *Facts
}

// NewSchedule returns the schedule of a plan.
func NewSchedule(facts []*Facts) Schedule {
	s := Schedule{
		releases: facts,
		byKey:    map[release.Key][]entry{},
		needs:    map[release.ID]sets.Set[release.ID]{},
		changed:  map[string][]entry{},
	}
	direct := map[release.ID][]release.ID{}
	for _, f := range facts {
		direct[f.ID] = f.Needs
		after := without(f.Hooks, (*ObjectFacts).runsBefore)
		for _, o := range slices.Concat(f.Hooks[:len(f.Hooks)-len(after)], f.Objects, after) {
			e := entry{o, f}
			s.entries = append(s.entries, e)
			s.byKey[o.Key()] = append(s.byKey[o.Key()], e)
			if e.written() || e.deleted() {
				s.changed[o.Namespace] = append(s.changed[o.Namespace], e)
				if o.Is("", "ResourceQuota") {
					s.quotas = append(s.quotas, e)
				}
			}
			if o.Is(rbacGroup, "RoleBinding", "ClusterRoleBinding") {
				s.bindings = append(s.bindings, e)
			}
		}
	}
	for _, f := range facts {
		s.needsOf(f.ID, direct)
	}
	return s
}

// needsOf works out all that a release needs. The last of its direct needs tends to bring the
// others, as in a helmfile, where each needs all of earlier files.
func (s Schedule) needsOf(id release.ID, direct map[release.ID][]release.ID) sets.Set[release.ID] {
	if known, ok := s.needs[id]; ok {
		return known
	}
	all := sets.New[release.ID]()
	s.needs[id] = all
	for _, need := range slices.Backward(direct[id]) {
		if !all.Has(need) {
			maps.Copy(all.Insert(need), s.needsOf(need, direct))
		}
	}
	return all
}

// follows reports whether a release is applied only after another.
func (s Schedule) follows(f, other *Facts) bool { return s.needs[f.ID].Has(other.ID) }

// withNeeds returns a release and all that it needs, in the plan's order.
func (s Schedule) withNeeds(f *Facts) []*Facts {
	if len(f.Needs) == 0 {
		return []*Facts{f}
	}
	return without(s.releases, func(other *Facts) bool { return other != f && !s.follows(f, other) })
}

// mayPrecede reports whether another release can be applied before f, or beside it. Needs do
// not hold back a removal, and an undo turns them round.
func (s Schedule) mayPrecede(other, f *Facts) bool {
	return other != f && (!s.follows(other, f) || other.State == Unwanted || f.Undo != nil)
}

// inTime reports whether other is written before anything waits for the pods of a workload.
func (s Schedule) inTime(other, workload entry) bool {
	f := workload.of
	holdsUp := workload.Role == RoleHook && workload.runsOnce() // Helm waits for no other hook.
	switch {
	case other.of != f:
		return s.follows(f, other.of)
	case other.Role == RoleHook && holdsUp:
		return slices.Index(f.Hooks, other.ObjectFacts) < slices.Index(f.Hooks, workload.ObjectFacts)
	case other.Role == RoleHook:
		awaited := f.Policy.Waits() && workload.Role != RoleHook && workload.keepsPodsRunning()
		return other.runsBefore() || !awaited
	default:
		prerequisite := other.Role != RoleMember || other.Is("", "Namespace") && other.Live == nil
		return prerequisite || !holdsUp || !workload.runsBefore()
	}
}

// written reports whether applying creates or changes the object.
func (e entry) written() bool {
	return e.Writes() && !e.of.LeavesAlone(e.ObjectFacts) && !e.Write.HeldBack()
}

// deleted reports whether applying deletes the object for good.
func (e entry) deleted() bool {
	return e.Dropped() && e.Write != nil && e.Write.Deletes && !e.Write.HeldBack()
}

// Knows reports whether a release of the plan has read an object.
func (s Schedule) Knows(key release.Key) bool {
	return slices.ContainsFunc(s.byKey[key], func(e entry) bool { return e.Role != RoleHook })
}
