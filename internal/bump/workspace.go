// Package bump finds the newer versions of releases' charts, and moves the files and their lock to them.
package bump

import (
	"context"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/bounded"
	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/source"
)

// listTimeout is how long a repository may take to list a chart, so that one that hangs does not hide the rest.
const listTimeout = time.Minute

// A Workspace is the files, the repositories and the clusters of one command.
type Workspace struct {
	source  source.Source
	connect func(kubeContext string) (*engine.Engine, error)
	charts  *charts.Loader
	engines parallel.Memo[string, *engine.Engine]
}

// New returns a workspace. connect is given the context that the files name, and makes no request.
func New(files source.Source, connect func(kubeContext string) (*engine.Engine, error)) *Workspace {
	return &Workspace{source: files, connect: connect, charts: charts.NewLoader()}
}

// cluster returns the engine of a context, once its cluster has answered. Each is contacted only once.
func (s *Workspace) cluster(ctx context.Context, kubeContext string) (*engine.Engine, error) {
	return s.engines.Get(kubeContext, func() (*engine.Engine, error) {
		e, err := s.connect(kubeContext)
		if err != nil {
			return nil, noCluster{err}
		}
		return e, e.Cluster().Contact(ctx)
	})
}

// noCluster says that the kubeconfig gives no cluster, as opposed to one that does not answer.
type noCluster struct{ error }

// deployed returns the chart of each release. Beside an error it has those that could be read.
func (s *Workspace) deployed(
	ctx context.Context, kubeContext string, ids []release.ID,
) ([]release.ChartVersion, error) {
	return parallel.Map(ids, func(id release.ID) (release.ChartVersion, error) {
		e, err := s.cluster(ctx, kubeContext)
		if err != nil {
			return release.ChartVersion{}, err
		}
		return e.DeployedChart(ctx, id)
	})
}

// request returns the request for a release's chart. The cluster is asked only for credentials that lie in it.
func (s *Workspace) request(ctx context.Context, kubeContext string, spec release.Spec) charts.Request {
	return charts.RequestFor(spec, render.NewReader(spec.Namespace, s.source.Secrets,
		func(ref release.Ref) (map[string]any, error) {
			e, err := s.cluster(ctx, kubeContext)
			if err != nil {
				return nil, err
			}
			return e.Cluster().Get(ctx, ref)
		}))
}

func (s *Workspace) catalog(ctx context.Context, request charts.Request) (charts.Catalog, error) {
	list := func() (charts.Catalog, error) { return s.charts.Catalog(request) }
	return bounded.Within(ctx, listTimeout, request.Place(), list)
}

// masked returns an error as it may be shown.
func (s *Workspace) masked(err error) string {
	if err == nil {
		return ""
	}
	return s.source.Secrets.Message(err.Error())
}

func keyOf(spec release.Spec) charts.LockKey {
	return charts.RequestFor(spec, release.Reader{}).LockKey()
}
