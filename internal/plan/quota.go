package plan

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// MayOutgrowQuota reports whether the plan may pass a quota of a namespace in a way that no single
// dry run shows: with pods, or with several objects together.
func (s Schedule) MayOutgrowQuota(namespace string) bool {
	var growing int
	for _, e := range s.changedObjects(namespace) {
		if e.KeepsPodsRunning() && e.startsPods() {
			return true
		}
		if e.written() && (e.Live == nil || e.Is("", claimKind, "Service")) {
			growing++
		}
	}
	return growing > 1
}

// changedObjects returns those of a namespace that the plan writes or deletes, less the hooks.
func (s Schedule) changedObjects(namespace string) []entry {
	return without(s.changed[namespace], func(e entry) bool { return namespace == "" || e.Role == RoleHook })
}

// quotas returns those that will hold where the release writes. One with a scope is left to the
// dry runs, since only the server knows what it counts.
func (b *builder) quotas() []corev1.ResourceQuota {
	quotas := slices.Clone(b.Surroundings.Quotas)
	for _, e := range b.schedule.entries {
		if !e.Is("", "ResourceQuota") || !e.written() && !e.deleted() {
			continue
		}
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
	return o.countable() && o.Role != RoleHook &&
		slices.ContainsFunc(b.quotas(), func(q corev1.ResourceQuota) bool { return q.Namespace == o.Namespace })
}

// checkQuotas adds up what all releases of the plan will use, and reports each of this
// release's objects for which no room is left.
func (b *builder) checkQuotas() {
	if !slices.ContainsFunc(b.Objects, (*ObjectFacts).Writes) {
		return
	}
	for _, quota := range b.quotas() {
		members := b.schedule.changedObjects(quota.Namespace)
		// The release deletes after it has written, but controllers try until there is room.
		deletesLast := func(e entry) bool { return e.of == b.Facts && e.deleted() }
		used := usage{}
		used.addTimes(1, usage(quota.Status.Used))
		written := without(members, deletesLast)

		// A new limit takes hold a moment after its write, so the writes may yet pass.
		severity := Warning
		if quota.Status.Hard != nil {
			severity = Blocker
		}
		b.fill(quota, used, written, entry.ownGrowth, severity)
		for _, e := range members {
			if deletesLast(e) {
				used.addTimes(1, e.ownGrowth())
			}
		}
		b.fill(quota, used, members, entry.podGrowth, Warning)
	}
}

// fill adds the growth of each object to what is used of a quota, after taking off all that any frees.
func (b *builder) fill(
	quota corev1.ResourceQuota, used usage, entries []entry, growthOf func(entry) usage, severity Severity,
) {
	growths := make([]usage, len(entries))
	for i, e := range entries {
		growths[i] = growthOf(e)
		for name, amount := range growths[i] {
			if amount.Sign() <= 0 {
				used.add(name, amount)
				delete(growths[i], name)
			}
		}
	}
	for i, e := range entries {
		switch how := excess(quota, used, growths[i]); {
		case how == "":
			used.addTimes(1, growths[i])
		case e.of == b.Facts && !b.hasFinding(e.ObjectFacts, CodeRejected, CodePodRefused):
			b.report(severity, CodeOverQuota, e.ObjectFacts,
				"%s does not fit ResourceQuota %s: with the rest of this plan, %s. Ask for less, or raise the quota.",
				e.Ref, quota.Name, how)
		}
	}
}

// excess says how a growth passes a quota, or returns "".
func excess(quota corev1.ResourceQuota, used, growth usage) string {
	for _, name := range slices.Sorted(maps.Keys(growth)) {
		total := used[name].DeepCopy()
		total.Add(growth[name])
		if hard, limited := quota.Spec.Hard[name]; limited && total.Cmp(hard) > 0 {
			return fmt.Sprintf("%s would be %s of %s", name, &total, &hard)
		}
	}
	return ""
}
