package bump

import (
	"cmp"
	"context"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/pins"
	"github.com/kubectlrelease/kubectl-release/internal/source"
)

// locked returns the version at which the lock holds a pin, if any.
func (b *bumper) locked(p *source.Pinned) string {
	entry, _ := b.lock.Find(keyOf(p.Spec))
	return entry.Version
}

// relock returns the lock's entries as they are to be after a draft. It fails the moves whose chart
// cannot be had, and those that would change the entry of another release.
func (b *bumper) relock(ctx context.Context, draft *pins.Draft) ([]charts.LockEntry, error) {
	moves := slices.DeleteFunc(b.active(), func(m *move) bool { return !m.locked })
	moved, meant := map[*move][]int{}, map[int]string{}
	for _, m := range moves {
		moved[m] = append(b.followers(m, draft), m.pin)
		for _, i := range moved[m] {
			meant[i] = m.to
		}
	}
	for _, m := range moves { // A release that is asked for goes to its own version, not to a leader's.
		meant[m.pin] = m.to
	}
	learnt, err := parallel.Map(moves, func(m *move) (entries []charts.LockEntry, _ error) {
		for _, i := range moved[m] {
			p := &draft.Pins[i]
			if !p.Enabled || m.err != nil {
				continue
			}
			if others := b.conflicting(keyOf(p.Spec), m.to, draft, meant); others != nil {
				m.err = b.sharedError(m, "its entry in "+source.LockFile+" is that of", "give it a range of its own", others)
				break
			}
			lock := charts.LearningLock(b.source.LockPath(), askingFor(b.lock.Entries(), keyOf(p.Spec).At(m.to)))
			_, m.err = b.charts.With(lock).Load(b.request(ctx, b.readings[b.Pins[m.pin].Environment].Context, p.Spec))
			entries = append(entries, lock.Used()...)
		}
		return entries, nil
	})
	if err != nil {
		return nil, err
	}
	var left []charts.LockKey
	for i := range meant {
		left = append(left, keyOf(b.Pins[i].Spec))
	}
	return b.merged(ctx, b.lock.Entries(), slices.Concat(learnt...), draft.Pins, func(e charts.LockEntry) bool {
		return b.Unread == nil && slices.Contains(left, e.Key())
	}), nil
}

// askingFor returns the entries with one in front that asks for a version. A digest that they have of it still counts.
func askingFor(entries []charts.LockEntry, wanted charts.LockEntry) []charts.LockEntry {
	for _, e := range entries {
		if e.Chart == wanted.Chart && e.Version == wanted.Version {
			wanted.Digest = e.Digest
		}
	}
	return slices.Insert(slices.Clone(entries), 0, wanted)
}

// conflicting returns the pins that an entry would give another version than they are to have.
func (b *bumper) conflicting(
	key charts.LockKey, version string, draft *pins.Draft, meant map[int]string,
) (others []int) {
	for i, p := range draft.Pins {
		if own := cmp.Or(meant[i], b.locked(&b.Pins[i])); p.Enabled && keyOf(p.Spec) == key && own != "" && own != version {
			others = append(others, i)
		}
	}
	return others
}

// merged returns the old entries with the learnt ones over them. Those that may be stale go, unless
// a release or a dependency still asks for them.
func (s *Workspace) merged(
	ctx context.Context, old, learnt []charts.LockEntry, all []source.Pinned, mayBeStale func(charts.LockEntry) bool,
) []charts.LockEntry {
	has := func(entries []charts.LockEntry, key charts.LockKey) bool {
		return slices.ContainsFunc(entries, func(e charts.LockEntry) bool { return e.Key() == key })
	}
	kept := slices.DeleteFunc(slices.Clone(old), func(e charts.LockEntry) bool { return has(learnt, e.Key()) })
	stale := slices.DeleteFunc(slices.Clone(kept), func(e charts.LockEntry) bool {
		return !mayBeStale(e) || slices.ContainsFunc(all, func(p source.Pinned) bool {
			return p.Fault != "" || p.Enabled && keyOf(p.Spec) == e.Key()
		})
	})
	// Only a chart tells which dependencies it has.
	dependencies := charts.LearningLock(s.source.LockPath(), slices.Concat(learnt, kept))
	for _, p := range all {
		if len(stale) > 0 && p.Enabled && p.Spec.DependencyUpdate {
			if _, err := s.charts.With(dependencies).Load(s.request(ctx, "", p.Spec)); err != nil {
				stale = nil
			}
		}
	}
	needed := dependencies.Used()
	kept = slices.DeleteFunc(kept, func(e charts.LockEntry) bool { return has(stale, e.Key()) && !has(needed, e.Key()) })
	return charts.SortEntries(slices.Concat(learnt, kept))
}
