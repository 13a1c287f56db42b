package helm

import (
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// Prepare drops the subcharts that the values switch off, and imports values
// from the others. It uses up the chart that was loaded.
func (in *Input) Prepare() (err error) {
	if err := in.dialect().readDefaults(in.Chart); err != nil {
		return err
	}
	// Where two imports meet, Helm's libraries write a null of one over the value in the
	// subchart of the other. Its programs up to 3.19 and 4.2 did not. So they get to see no null.
	const maskedNull = "kubectl-release/null"
	imports := slices.ContainsFunc(withDependencies(in.Chart), importsValues)
	if imports {
		replaceDefaults(in.Chart, nil, maskedNull)
	}
	in.Chart, err = in.dialect().prepare(in.Chart, in.Values)
	if imports {
		replaceDefaults(in.Chart, maskedNull, nil)
	}
	return err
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
