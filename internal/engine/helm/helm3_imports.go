package helm

import (
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// prepare hides the nulls of a chart that imports values. Where two imports meet, Helm 3.22
// writes a null of one over the value in the subchart of the other, which 3.19 did not.
func (helm3) prepare(c *Chart, values map[string]any) (*Chart, error) {
	const hiddenNull = "kubectl-release/null"
	if slices.ContainsFunc(withDependencies(c), importsValues) {
		replaceDefaults(c, nil, hiddenNull)
		defer replaceDefaults(c, hiddenNull, nil)
	}
	return c, chartutil.ProcessDependenciesWithMerge(c, values)
}

func importsValues(c *Chart) bool {
	return slices.ContainsFunc(c.Metadata.Dependencies, func(d *chart.Dependency) bool { return len(d.ImportValues) > 0 })
}

// replaceDefaults replaces one scalar in the defaults of a chart and its subcharts.
func replaceDefaults(root *Chart, old, replacement any) {
	for _, c := range withDependencies(root) {
		if c.Values == nil {
			continue
		}
		c.Values = diff.Rewrite(nil, c.Values, func(_ diff.Path, scalar any) any {
			if scalar == old {
				return replacement
			}
			return scalar
		}).(map[string]any)
	}
}
