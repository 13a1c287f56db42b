package render

import (
	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
)

// addChart loads the release's chart, if it has one.
func (s Source) addChart(a *Assembly) error {
	request := charts.RequestFor(s.Spec, s.Reader)
	switch {
	case s.Spec.Chart.Deployed:
		if err := s.findDeployed(a); err != nil || a.Found == nil {
			return err
		}
		request = *a.Found
	case !request.Given():
		return nil
	case s.Deployed != nil && !s.Spec.Chart.Newest:
		request.Deployed = &s.Deployed.Chart
	}
	loaded, err := s.Charts.Load(request)
	if err != nil {
		return err
	}
	a.Input.Chart, a.NewerVersion = loaded.Chart, loaded.Newer
	a.Subcharts = new(len(loaded.Dependencies()) > 0)
	return nil
}
