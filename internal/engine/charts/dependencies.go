package charts

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

const maxDependencyDepth = 10

// addDependencies loads the subcharts that c lacks, in the versions of its
// Chart.lock where those still fit. Nothing is written to the chart's folder.
func (l *Loader) addDependencies(c *chart.Chart, parent Request, depth int) error {
	if depth > maxDependencyDepth {
		return fmt.Errorf("the dependencies of chart %s are nested more than %d deep; do they form a cycle?",
			c.Name(), maxDependencyDepth)
	}
	for _, wanted := range c.Metadata.Dependencies {
		fits := func(sub *chart.Chart) bool {
			return wanted.Version == "" || chartutil.IsCompatibleRange(wanted.Version, sub.Metadata.Version)
		}
		provides := func(present *chart.Chart) bool { return present.Name() == wanted.Name && fits(present) }
		if wanted.Repository == "" || slices.ContainsFunc(c.Dependencies(), provides) {
			continue
		}
		request := Request{Version: wanted.Version, FetchDependencies: true, Reader: parent.Reader, OneOff: parent.OneOff}
		request.Repositories = parent.Repositories
		path, local := strings.CutPrefix(wanted.Repository, "file://")
		switch {
		case !local:
			repository := strings.TrimPrefix(strings.TrimPrefix(wanted.Repository, "@"), "alias:")
			request.ChartSource = release.InRepository(repository, wanted.Name, parent.Repositories)
		case parent.Remote():
			return fmt.Errorf("chart %s was published without its local dependency %s", c.Name(), wanted.Name)
		case filepath.IsAbs(path):
			request.Path = path
		default:
			request.Path = filepath.Join(parent.Path, path)
		}
		if c.Lock != nil {
			for _, locked := range c.Lock.Dependencies {
				if locked.Name == wanted.Name && request.fits(locked.Version) {
					request.Version = locked.Version
					break
				}
			}
		}
		loaded, err := l.load(request, depth+1)
		if err != nil {
			return fmt.Errorf("dependency %s: %w", wanted.Name, err)
		}
		if !fits(loaded.Chart) {
			return fmt.Errorf("dependency %s is version %s, and chart %s asks for %s",
				wanted.Name, loaded.Metadata.Version, c.Name(), wanted.Version)
		}
		// An outdated copy would be rendered beside the new one.
		outdated := func(present *chart.Chart) bool {
			asksForIt := func(d *chart.Dependency) bool {
				return d.Name == wanted.Name && chartutil.IsCompatibleRange(d.Version, present.Metadata.Version)
			}
			return present.Name() == wanted.Name && !slices.ContainsFunc(c.Metadata.Dependencies, asksForIt)
		}
		c.SetDependencies(append(slices.DeleteFunc(c.Dependencies(), outdated), loaded.Chart)...)
	}
	return nil
}
