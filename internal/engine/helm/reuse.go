package helm

import (
	"fmt"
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
		if in.Chart.Values, err = in.dialect().coalesce(current.Record.Chart, current.Values); err != nil {
			return false, fmt.Errorf("cannot compute the values of revision %d: %w", current.Number, err)
		}
		// Helm 4's way of preparing would read them again.
		in.Chart.Raw = slices.DeleteFunc(in.Chart.Raw, func(f *chart.File) bool { return f.Name == chartutil.ValuesfileName })
	}
	if earlier := diff.Clone(current.Values); rule == release.ReuseIfNoneGiven {
		in.Values = earlier
	} else {
		in.Values = in.dialect().reuse(in.Values, earlier)
	}
	return true, nil
}
