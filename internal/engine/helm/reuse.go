package helm

import (
	"fmt"
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Reuse follows one of Helm's rules for the values of the revision that an upgrade starts from,
// and reports whether it took any. It must come before Prepare.
func (in *Input) Reuse(rule release.Reuse, current *Revision) (reused bool, err error) {
	if rule == release.ReuseNothing || rule == release.ReuseIfNoneGiven && len(in.Values) > 0 {
		return false, nil
	}
	if rule == release.ReuseComputed {
		computed, err := in.dialect().coalesce(current.Record.Chart, current.Values)
		if err != nil {
			return false, fmt.Errorf("cannot compute the values of revision %d: %w", current.Number, err)
		}
		in.setDefaults(computed)
	}
	if earlier := diff.Clone(current.Values); rule == release.ReuseIfNoneGiven {
		in.Values = earlier
	} else {
		in.Values = in.dialect().reuse(in.Values, earlier)
	}
	return true, nil
}

func (in *Input) setDefaults(defaults map[string]any) {
	in.Chart.Values = defaults
	// Helm 4's way of preparing would read them again.
	in.Chart.Raw = slices.DeleteFunc(in.Chart.Raw, func(f *chart.File) bool { return f.Name == chartutil.ValuesfileName })
}

// OwnDefaults returns the defaults that a revision's chart came with. --reuse-values stores in their
// place the computed values of the revision that it went on from, so they are looked for before that.
// They are not known if that one had another chart, or if the history no longer goes back so far.
func (h *History) OwnDefaults(r *Revision) (defaults map[string]any, known bool, err error) {
	at, reused := r.Record, false
	for _, entry := range h.Entries {
		if entry.Revision >= at.Version {
			continue
		}
		earlier, err := h.store.Load(h.id, entry.Revision)
		if err != nil {
			return nil, false, err
		}
		sameChart := VersionOf(earlier.Chart) == r.Chart && SameFiles(renderable(earlier.Chart), renderable(at.Chart))
		switch {
		case sameChart && diff.Equal(earlier.Chart.Values, at.Chart.Values):
			at = earlier
		case reuses(at, earlier) && sameChart:
			at, reused = earlier, true
		case reuses(at, earlier):
			return nil, false, nil
		}
	}
	mayGoOn := reused && at.Version > 1 && at.Version == h.Entries[len(h.Entries)-1].Revision
	return diff.Clone(at.Chart.Values), !mayGoOn, nil
}

// reuses reports whether a record has an earlier one's values, and has them among its defaults too.
func reuses(r, earlier *Record) bool {
	computed, err := helm3{}.coalesce(earlier.Chart, earlier.Config)
	if err != nil || !slices.ContainsFunc(slices.Collect(maps.Keys(earlier.Config)), func(key string) bool {
		_, kept := r.Config[key]
		return kept
	}) {
		return false
	}
	stored, before := diff.Clone(r.Chart.Values), diff.Clone(earlier.Chart.Values)
	for _, values := range []map[string]any{computed, stored, before} {
		diff.DropNulls(values) // Helm's versions differ in which they keep.
	}
	return diff.Equal(stored, computed) && !diff.Equal(stored, before)
}
