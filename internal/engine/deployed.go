package engine

import (
	"context"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// DeployedChart returns the chart of the revision that a plan would compare with. It is empty for
// a release that is not installed, or has only plain objects.
func (e *Engine) DeployedChart(ctx context.Context, id release.ID) (none release.ChartVersion, _ error) {
	if err := e.cluster.Contact(ctx); err != nil {
		return none, err
	}
	history, err := e.cluster.Store.History(ctx, id)
	if err != nil || history.Base() == nil || helm.IsEmpty(history.Base().Record.Chart) {
		return none, err
	}
	return history.Base().Chart, nil
}
