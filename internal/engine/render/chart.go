package render

import (
	"errors"
	"fmt"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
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
		var stored *helm.Chart
		if stored, request, err = s.findDeployed(a.Input.Values); err != nil {
			return err
		}
		if stored != nil {
			a.Input.Chart, a.Subcharts = stored, s.History.Current().Stamp.Subcharts
			return nil
		}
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

// CheckDeployedChart returns a *NeedChartError if the deployed chart cannot be had whole.
func (s Source) CheckDeployedChart() error {
	var tree map[string]any
	if values, err := s.readValues(); err == nil { // The plan reports what is wrong with them.
		tree = values.Tree
	}
	_, _, err := s.findDeployed(tree)
	return err
}

// findDeployed returns the chart in the record if that will do, or else the request for the
// deployed chart, or for the wanted version of it.
func (s Source) findDeployed(values map[string]any) (stored *helm.Chart, request charts.Request, err error) {
	current, rule := s.History.Current(), s.Spec.Reuse
	if current == nil {
		return nil, request, &NeedChartError{"it has no deployed chart"}
	}
	if current.HasPlainObjects() {
		return nil, request, errors.New("it has objects from a manifest, which no chart gives; change it there")
	}
	stored, known := current.StoredChart(), true
	if keepsAll := rule == release.ReuseComputed || rule == release.ReuseIfNoneGiven && len(values) == 0; !keepsAll {
		if stored.Values, known, err = s.History.OwnDefaults(current); err != nil {
			return nil, request, err
		}
	}
	var lack string
	switch forgotten := s.forgottenSwitch(*stored, values); {
	case s.Spec.Version != "" && s.Spec.Version != current.Chart.Version, s.Spec.Devel, s.Spec.Verify:
		lack = "a record does not say where its chart came from"
	case current.HadSubcharts():
		lack = "Helm does not store subcharts"
	case !known:
		lack = "--reuse-values has replaced the chart's defaults in the record"
	case forgotten != nil:
		lack = fmt.Sprintf("%s may switch on a subchart, which Helm does not store", forgotten)
	default:
		return stored, request, nil
	}
	isDeployed := func(c *helm.Chart) bool { return current.HasChart(c, !known || rule == release.ReuseComputed) }
	request, found := s.Charts.Find(charts.RequestFor(s.Spec, s.Reader), current.Chart, isDeployed)
	if !found {
		return nil, request, &NeedChartError{fmt.Sprintf("%s, and no known repository has %s %s as it is deployed",
			lack, current.Chart.Name, current.Chart.Version)}
	}
	if s.Spec.Version != "" || s.Spec.Devel {
		request.Version = s.Spec.Version
	}
	return nil, request, nil
}

// forgottenSwitch looks at the values as they will be, since to drop one may switch a subchart on too.
func (s Source) forgottenSwitch(stored helm.Chart, values map[string]any) diff.Path {
	in := helm.Input{Helm: s.helmVersion(), Chart: &stored, Values: diff.Clone(values)}
	current := s.History.Current()
	_, _ = in.Reuse(s.Spec.Reuse, current) // addReused reports what is wrong.
	return current.ForgottenSwitch(in)
}
