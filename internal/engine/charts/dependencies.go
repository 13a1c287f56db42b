package charts

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

const maxDependencyDepth = 10

// addDependencies loads the subcharts that c lacks, in the versions of its
// Chart.lock where those still fit. Nothing is written to the chart's folder.
func (l *Loader) addDependencies(c *chart.Chart, parent Request, depth int) error {
	if depth > maxDependencyDepth {
		return fmt.Errorf("the dependencies of chart %s are nested more than %d deep; do they form a cycle?", c.Name(), maxDependencyDepth)
	}
	for _, wanted := range c.Metadata.Dependencies {
		if wanted.Repository == "" || slices.ContainsFunc(c.Dependencies(), func(present *chart.Chart) bool {
			return present.Name() == wanted.Name && (wanted.Version == "" || chartutil.IsCompatibleRange(wanted.Version, present.Metadata.Version))
		}) {
			continue
		}
		request := Request{Version: wanted.Version, FetchDependencies: true, Resolver: parent.Resolver}
		path, local := strings.CutPrefix(wanted.Repository, "file://")
		switch {
		case !local:
			repository := strings.TrimPrefix(strings.TrimPrefix(wanted.Repository, "@"), "alias:")
			request.ChartSource = manifest.InRepository(repository, wanted.Name, parent.Repositories)
		case parent.Remote():
			return fmt.Errorf("chart %s was published without its local dependency %s", c.Name(), wanted.Name)
		case filepath.IsAbs(path):
			request.ChartSource = manifest.ChartSource{Path: path, Repositories: parent.Repositories}
		default:
			request.ChartSource = manifest.ChartSource{Path: filepath.Join(parent.Path, path), Repositories: parent.Repositories}
		}
		if c.Lock != nil {
			if i := slices.IndexFunc(c.Lock.Dependencies, func(d *chart.Dependency) bool { return d.Name == wanted.Name && request.fits(d.Version) }); i >= 0 {
				request.Version = c.Lock.Dependencies[i].Version
			}
		}
		loaded, err := l.load(request, depth+1)
		if err != nil {
			return fmt.Errorf("dependency %s: %w", wanted.Name, err)
		}
		if got := loaded.Metadata.Version; wanted.Version != "" && !chartutil.IsCompatibleRange(wanted.Version, got) {
			return fmt.Errorf("dependency %s is version %s, and chart %s asks for %s", wanted.Name, got, c.Name(), wanted.Version)
		}
		// An outdated copy would be rendered beside the new one.
		c.SetDependencies(append(slices.DeleteFunc(c.Dependencies(), func(present *chart.Chart) bool {
			return present.Name() == wanted.Name && !slices.ContainsFunc(c.Metadata.Dependencies, func(d *chart.Dependency) bool {
				return d.Name == wanted.Name && chartutil.IsCompatibleRange(d.Version, present.Metadata.Version)
			})
		}), loaded.Chart)...)
	}
	return nil
}
