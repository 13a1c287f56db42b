package plan

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A quotaLedger follows what is used of one quota through the writes of a release.
type quotaLedger struct {
	*builder
	quota corev1.ResourceQuota
	used  usage
	// severity is that of an object that does not fit. Pods come and go, so theirs is a warning.
	severity Severity
	// racing says that the sum holds what another release may take only after this one.
	racing bool
}

// addOtherReleases enters all that they may have freed by then, and what those keep that come
// first. Of two that are applied side by side, that is the one that the plan lists first.
func (l *quotaLedger) addOtherReleases() {
	var taken []usage
	own := slices.Index(l.schedule.releases, l.Facts)
	for i, f := range l.schedule.releases {
		if !l.schedule.mayPrecede(f, l.Facts) {
			continue
		}
		growths := []usage{f.recordGrowth(l.quota.Namespace)}
		for _, e := range l.writesOf(f) {
			growths = append(growths, e.lastingGrowth(), l.schedule.podGrowth(e))
		}
		needed := l.schedule.follows(l.Facts, f)
		for _, growth := range growths {
			l.used.addTimes(1, growth.freed())
			if growth = growth.taken(); len(growth) > 0 && (needed || i < own) {
				taken = append(taken, growth)
				l.racing = l.racing || !needed
			}
		}
	}
	for _, growth := range taken {
		if l.excess(growth) == "" { // If not, its own release reports it.
			l.used.addTimes(1, growth)
		}
	}
}

// addRelease enters the release's own writes, in the order of the apply.
func (l *quotaLedger) addRelease() {
	record := l.recordGrowth(l.quota.Namespace)
	if how := l.excess(record.taken()); how == "" {
		l.used.addTimes(1, record)
	} else if refusal := l.Record.DryRun.Refusal; refusal == nil || l.excuse(nil, refusal) != "" {
		l.reportExcess(l.severity, nil, "The release's record", how)
	}
	var pre, first, last, post []entry
	for _, e := range l.writesOf(l.Facts) {
		switch {
		case e.runsBefore():
			pre = append(pre, e)
		case e.Role == RoleHook:
			post = append(post, e)
		case e.deleted(), e.DryRun.Refusal.OverQuota(): // An excused write is repeated after the deletions.
			last = append(last, e)
		default:
			first = append(first, e)
		}
	}
	l.addHooks(pre)
	l.fill(first, entry.ownGrowth, l.severity)
	l.fill(last, entry.ownGrowth, l.severity)
	members := slices.Concat(first, last)
	l.fill(members, l.schedule.podGrowth, Warning)
	for _, e := range members {
		l.fits(e, l.schedule.passingPod(e), Warning)
	}
	l.addHooks(post)
}

// addHooks enters those of one event. Helm deletes none until all have run.
func (l *quotaLedger) addHooks(hooks []entry) {
	remains := maps.Clone(l.used)
	for _, hook := range hooks {
		severity := l.severity
		if l.racing && !hook.stays() {
			severity = Warning
		}
		if growth := hook.ownGrowth(); l.fits(hook, growth.taken(), severity) {
			l.used.addTimes(1, growth)
			remains.addTimes(1, hook.lastingGrowth())
		}
		l.fits(hook, l.schedule.passingPod(hook), Warning)
	}
	l.used = remains
}

// writesOf returns a release's in the quota's namespace. A hook that an earlier event has left is not new again.
func (l *quotaLedger) writesOf(f *Facts) []entry {
	return without(l.schedule.changed[l.quota.Namespace], func(e entry) bool {
		first := l.schedule.byKey[e.Key()][0]
		return e.of != f || e.Role == RoleHook && (e.Unreadable || first != e && first.Role == RoleHook && first.stays())
	})
}

// fill enters the growth of each object, after taking off all that any frees.
func (l *quotaLedger) fill(entries []entry, growthOf func(entry) usage, severity Severity) {
	growths := make([]usage, len(entries))
	for i, e := range entries {
		growths[i] = growthOf(e)
		l.used.addTimes(1, growths[i].freed())
	}
	for i, e := range entries {
		if taken := growths[i].taken(); l.fits(e, taken, severity) {
			l.used.addTimes(1, taken)
		}
	}
}

// fits returns whether there is room for an object's growth, and reports it if not.
func (l *quotaLedger) fits(e entry, growth usage, severity Severity) bool {
	how := l.excess(growth)
	if how != "" && !l.hasFinding(e.ObjectFacts, CodeRejected, CodePodRefused) {
		l.reportExcess(severity, e.ObjectFacts, e.String(), how)
	}
	return how == ""
}

func (l *quotaLedger) reportExcess(severity Severity, o *ObjectFacts, subject, how string) {
	l.report(severity, CodeOverQuota, o,
		"%s does not fit ResourceQuota %s: with the rest of this plan, %s. Ask for less, or raise the quota.",
		subject, l.quota.Name, how)
}

// excess says how a growth passes the quota, or returns "".
func (l *quotaLedger) excess(growth usage) string {
	for _, name := range slices.Sorted(maps.Keys(growth)) {
		total := l.used[name].DeepCopy()
		total.Add(growth[name])
		if hard, limited := l.quota.Spec.Hard[name]; limited && total.Cmp(hard) > 0 {
			return fmt.Sprintf("%s would be %s of %s", name, &total, &hard)
		}
	}
	return ""
}
