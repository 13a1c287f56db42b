package bump

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// OutdatedIn is OutdatedLive for the releases of a namespace, or of all for "".
func (s *Workspace) OutdatedIn(ctx context.Context, kubeContext, namespace string) ([]versions.Standing, error) {
	e, err := s.cluster(ctx, kubeContext)
	if err != nil {
		return nil, err
	}
	ids, err := e.Installed(ctx, namespace)
	if err != nil {
		return nil, err
	}
	rows, err := s.OutdatedLive(ctx, kubeContext, ids)
	return slices.DeleteFunc(rows, func(row versions.Standing) bool { return row.Error == errNoChart.Error() }), err
}

var errNoChart = errors.New("no chart is deployed under this name; check it and the namespace")

// OutdatedLive returns how installed releases stand. A record does not say where its chart came from,
// so that is looked for in Helm's repositories.
func (s *Workspace) OutdatedLive(
	ctx context.Context, kubeContext string, ids []release.ID,
) ([]versions.Standing, error) {
	e, err := s.cluster(ctx, kubeContext)
	if err != nil {
		return nil, err
	}
	repositories, err := s.charts.Repositories()
	if err != nil {
		return nil, err
	}
	failures := make([]atomic.Pointer[error], len(repositories))
	rows, err := parallel.Map(ids, func(id release.ID) (versions.Standing, error) {
		deployed, err := e.DeployedChart(ctx, id)
		if err == nil && deployed.Name == "" {
			err = errNoChart
		}
		row := versions.Standing{ID: id, Chart: deployed.Name, Deployed: deployed.Version, Error: s.masked(err)}
		if row.Error != "" {
			return row, nil
		}
		found, err := parallel.Map(repositories, func(name string) (candidate, error) {
			spec := release.Spec{ID: id, Chart: release.ChartSource{RepositoryName: name, Name: deployed.Name}}
			catalog, err := s.catalog(ctx, s.request(ctx, kubeContext, spec))
			if charts.IsAbsent(err) {
				err = nil
			} else if err != nil {
				failures[slices.Index(repositories, name)].Store(&err)
			}
			return candidate{name, catalog, err != nil}, nil
		})
		locate(&row, deployed, found)
		return row, err
	})
	for i, name := range repositories {
		if failure := failures[i].Load(); failure != nil {
			s.source.Warn("going on without repository " + name + ": " + s.masked(*failure))
		}
	}
	return rows, cmp.Or(err, ctx.Err())
}

// A candidate is what one repository has under a chart's name.
type candidate struct {
	repository string
	charts.Catalog
	unread bool
}

// How likely it is that a candidate is the deployed chart.
const (
	lacksName = iota
	hasName
	hasVersion
	hasAppVersion
)

func (c candidate) score(deployed release.ChartVersion) int {
	version := c.Versions.Find(deployed.Version)
	switch i := slices.IndexFunc(c.Versions, func(p versions.Published) bool { return p.Version == version }); {
	case len(c.Versions) == 0:
		return lacksName
	case i < 0:
		return hasName
	case c.Versions[i].AppVersion != deployed.AppVersion:
		return hasVersion
	default:
		return hasAppVersion
	}
}

// locate completes a row from the first of the likeliest candidates.
func locate(row *versions.Standing, deployed release.ChartVersion, candidates []candidate) {
	var best candidate
	var alsoIn, unread []string
	for _, c := range candidates {
		switch score := c.score(deployed); {
		case c.unread:
			unread = append(unread, c.repository)
		case score > best.score(deployed):
			best, alsoIn = c, nil
		case score > lacksName && score == best.score(deployed) && c.Versions[0] != best.Versions[0]:
			alsoIn = append(alsoIn, c.repository)
		}
	}
	switch score := best.score(deployed); {
	case score == lacksName && unread != nil:
		row.Error = "its chart may be in " + strings.Join(unread, " or ") + ", which could not be read"
		return
	case score == lacksName:
		row.Note = "in none of Helm's repositories"
		return
	case score == hasName:
		row.Note = best.repository + " lacks " + deployed.Version + ", so this may be another chart"
	case alsoIn != nil:
		row.Note = "also in " + strings.Join(alsoIn, " and ")
	}
	row.Source = best.repository + "/" + deployed.Name
	compare(row, deployed.Version, best.Catalog, false)
}
