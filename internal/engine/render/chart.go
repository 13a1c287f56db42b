package render

import (
	"errors"
	"fmt"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
)

// A NeedChartError reports a deployed chart that cannot be had whole.
type NeedChartError struct{ Reason string }

func (e *NeedChartError) Error() string {
	return e.Reason + "; give the chart, as in upgrade NAME CHART"
}

// addChart loads the release's chart, if it has one.
func (s Source) addChart(a *Assembly) (err error) {
	request := charts.RequestFor(s.Spec, s.Reader)
	switch {
	case s.Spec.Chart.Deployed:
		var stored bool
		if request, stored, err = s.findDeployed(a.Input.Values); err != nil {
			return err
		}
		if stored {
			a.Input.Chart, a.Subcharts, a.FromRecord = s.Current.StoredChart(), s.Current.Stamp.Subcharts, true
			return nil
		}
	case !request.Given():
		return nil
	case s.Deployed != nil:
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

// CheckDeployedChart returns a *NeedChartError if the deployed chart cannot be had whole.
func (s Source) CheckDeployedChart() error {
	var tree map[string]any
	if values, err := s.readValues(); err == nil { // The plan reports what is wrong with them.
		tree = values.Tree
	}
	_, _, err := s.findDeployed(tree)
	return err
}

// findDeployed returns the request for the deployed chart, or for the wanted version of it,
// unless the one in the record will do.
func (s Source) findDeployed(values map[string]any) (request charts.Request, stored bool, _ error) {
	current := s.Current
	if current == nil {
		return request, false, &NeedChartError{"it has no deployed chart"}
	}
	if current.HasPlainObjects() {
		return request, false, errors.New("it has objects from a manifest, which no chart gives; change it there")
	}
	var lack string
	switch forgotten := current.ForgottenSwitch(values); {
	case s.Spec.Version != "" && s.Spec.Version != current.Chart.Version, s.Spec.Devel, s.Spec.Verify:
		lack = "a record does not say where its chart came from"
	case current.HadSubcharts():
		lack = "Helm does not store subcharts"
	case forgotten != nil:
		lack = fmt.Sprintf("%s may switch on a subchart, which Helm does not store", forgotten)
	default:
		return request, true, nil
	}
	request, found := s.Charts.Find(charts.RequestFor(s.Spec, s.Reader), current.Chart, current.HasChart)
	if !found {
		return request, false, &NeedChartError{fmt.Sprintf("%s, and no known repository has %s %s as it is deployed",
			lack, current.Chart.Name, current.Chart.Version)}
	}
	if s.Spec.Version != "" || s.Spec.Devel {
		request.Version = s.Spec.Version
	}
	return request, false, nil
}
