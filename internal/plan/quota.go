package plan

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// MayOutgrowQuota returns the namespaces of which the plan may pass a quota in a way that no single
// dry run shows: with pods, with several objects together, or despite what it frees.
func (s Schedule) MayOutgrowQuota() sets.Set[string] {
	byNamespace := map[string][]*Facts{}
	for _, f := range s.releases {
		byNamespace[f.Namespace] = append(byNamespace[f.Namespace], f)
	}
	namespaces := sets.KeySet(byNamespace).Union(sets.KeySet(s.changed))
	for namespace := range namespaces {
		if !s.mayOutgrowQuota(namespace, byNamespace[namespace]) {
			namespaces.Delete(namespace)
		}
	}
	return namespaces
}

func (s Schedule) mayOutgrowQuota(namespace string, releases []*Facts) bool {
	growing := map[string]int{} // By kind.
	for _, f := range releases {
		if f.Record.Added > 0 {
			growing[f.Record.Kind]++
		}
	}
	for _, e := range s.changed[namespace] {
		switch {
		case e.keepsPodsRunning() && e.startsPods(), e.DryRun.Refusal.OverQuota():
			return true
		case e.MakesPods() && e.startsPods():
			growing["Pod"]++
		case e.written() && (e.Live == nil || e.Is("", claimKind, "Service")):
			growing[e.Kind]++
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(growing)), func(n int) bool { return n > 1 })
}

// freesQuota reports whether the plan frees, in time, some of what a write was refused for.
// Whether that is enough is for checkQuotas to say.
func (s Schedule) freesQuota(write entry, refusal *release.Refusal) bool {
	namespace := write.of.Namespace
	if write.ObjectFacts != nil {
		namespace = write.Namespace
	}
	freed := usage{}
	for _, f := range s.releases {
		if s.mayPrecede(f, write.of) {
			freed.addTimes(1, f.recordGrowth(namespace).freed())
		}
	}
	for _, e := range s.changedObjects(namespace) {
		if s.freesInTime(e, write) {
			freed.addTimes(1, e.ownGrowth().freed())
		}
	}
	for name := range freed {
		if refusal.Says(" "+string(name)+"=", ","+string(name)+"=") {
			return true
		}
	}
	return write.ObjectFacts != nil && write.Is("", "Pod") && s.makesRoom(write)
}

// changedObjects returns those of a namespace that the plan writes or deletes, less the hooks.
func (s Schedule) changedObjects(namespace string) []entry {
	return without(s.changed[namespace], func(e entry) bool { return namespace == "" || e.Role == RoleHook })
}

// quotas returns those that will hold where the release writes. One with a scope is left to the
// dry runs, since only the server knows what it counts.
func (b *builder) quotas() []corev1.ResourceQuota {
	quotas := slices.Clone(b.Surroundings.Quotas)
	for _, e := range b.schedule.quotas {
		quotas = slices.DeleteFunc(quotas, func(q corev1.ResourceQuota) bool {
			return q.Namespace == e.Namespace && q.Name == e.Name
		})
		if planned, valid := decode[corev1.ResourceQuota](e.outcome()); valid && e.DryRun.Skipped == "" {
			live, _ := decode[corev1.ResourceQuota](e.Live)
			planned.Status = corev1.ResourceQuotaStatus{Used: live.Status.Used}
			quotas = append(quotas, *planned)
		}
	}
	return slices.DeleteFunc(quotas, isScoped)
}

func isScoped(quota corev1.ResourceQuota) bool {
	return len(quota.Spec.Scopes) > 0 || quota.Spec.ScopeSelector != nil
}

// countsPods reports whether checkQuotas judges a workload's pods.
func (b *builder) countsPods(o *ObjectFacts) bool {
	return o.countable() &&
		slices.ContainsFunc(b.quotas(), func(q corev1.ResourceQuota) bool { return q.Namespace == o.Namespace })
}

// checkQuotas adds up what all releases of the plan will use, and reports each of this
// release's writes for which no room is left.
func (b *builder) checkQuotas() {
	if !b.Action.MakesRevision() && !slices.ContainsFunc(slices.Concat(b.Objects, b.Hooks), (*ObjectFacts).Writes) {
		return
	}
	for _, quota := range b.quotas() {
		l := quotaLedger{builder: b, quota: quota, used: usage{}, severity: Blocker}
		l.used.addTimes(1, usage(quota.Status.Used))
		if quota.Status.Hard == nil { // A new limit takes hold a moment after its write, so the writes may yet pass.
			l.severity = Warning
		}
		l.addOtherReleases()
		l.addRelease()
	}
}
