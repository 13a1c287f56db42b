package render

import (
	"errors"
	"fmt"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A NeedChartError reports a deployed chart that cannot be had whole.
type NeedChartError struct {
	Reason string
	// Failures are those of the places that may have had it.
	Failures []error
}

func (e *NeedChartError) Error() string {
	verdict := errors.New(e.Reason + "; give the chart, as in upgrade NAME CHART")
	return errors.Join(verdict, errors.Join(e.Failures...)).Error()
}

// A Prober tries a chart out, with what the cluster adds to a render.
type Prober interface {
	// Reproduces reports whether an input's chart gives a revision's objects with that revision's
	// values, generated fields aside.
	Reproduces(in helm.Input, r *helm.Revision) bool
	// IneffectiveChange returns a value whose change makes no difference to what an input's chart gives, or nil.
	IneffectiveChange(in helm.Input, before, after map[string]any) diff.Path
}

// CheckDeployedChart returns a *NeedChartError if the deployed chart cannot be had whole for the values in use.
func (s Source) CheckDeployedChart() error {
	values := &release.Values{}
	if current := s.History.Current(); current != nil {
		values.Tree = current.Values
	}
	a, err := s.newAssembly(values)
	if err != nil {
		return err
	}
	return s.findDeployed(a)
}

// findDeployed gives the assembly the chart in the record if that will do, or else the request for the
// deployed chart, or for the wanted version of it.
func (s Source) findDeployed(a *Assembly) (err error) {
	current, rule := s.History.Current(), s.Spec.Reuse
	if current == nil {
		return &NeedChartError{Reason: "it has no deployed chart"}
	}
	if current.HasPlainObjects() {
		return errors.New("it has objects from a manifest, which no chart gives; change it there")
	}
	stored, known := current.StoredChart(), true
	keepsAll := rule == release.ReuseComputed || rule == release.ReuseIfNoneGiven && len(a.Input.Values) == 0
	if !keepsAll {
		if stored.Values, known, err = s.History.OwnDefaults(current); err != nil {
			return err
		}
	}
	var lack string
	var switches []diff.Path
	switch {
	case s.Spec.Version != "" && s.Spec.Version != current.Chart.Version, s.Spec.Devel, s.Spec.Verify:
		lack = "a record does not say where its chart came from"
	case current.HadSubcharts():
		lack = "Helm does not store subcharts"
	case !known:
		lack = "--reuse-values has replaced the chart's defaults in the record"
	case current.Stamp.Subcharts == nil:
		lack, switches = s.tryStored(a.Input, *stored)
	}
	if lack == "" {
		a.Input.Chart, a.Subcharts, a.Switches = stored, current.Stamp.Subcharts, switches
		return nil
	}
	found, failures := s.Charts.Find(charts.RequestFor(s.Spec, s.Reader), current.Chart, func(c *helm.Chart) error {
		return s.checkFound(c, a.Input.Options, !known || rule == release.ReuseComputed)
	})
	if a.Found = found; found == nil {
		const verdict = "%s, and %s %s was not found as it is deployed in any known repository"
		return &NeedChartError{fmt.Sprintf(verdict, lack, current.Chart.Name, current.Chart.Version), failures}
	}
	if s.Spec.Version != "" || s.Spec.Devel {
		found.Version = s.Spec.Version
	}
	return nil
}

// tryStored says why a stored chart may lack a subchart that its record does not show. If nothing
// says so, it returns the booleans that change, since only those can be conditions or tags.
func (s Source) tryStored(in helm.Input, stored helm.Chart) (lack string, switches []diff.Path) {
	current := s.History.Current()
	if !s.Prober.Reproduces(helm.Input{Chart: current.StoredChart(), Options: in.Options}, current) {
		return "the chart in the record does not render what is deployed", nil
	}
	in.Chart, in.Values = &stored, diff.Clone(in.Values)
	_, _ = in.Reuse(s.Spec.Reuse, current) // addReused reports what is wrong.
	before, after := current.ComputedValues(in)
	if unread := s.Prober.IneffectiveChange(in, before, after); unread != nil {
		return fmt.Sprintf("the change to %s does nothing in the record's chart and may be for a subchart", unread), nil
	}
	for _, change := range plan.Leaves(diff.Trees(before, after)) {
		// A subchart whose condition has no value is on.
		if change.To == true || change.From == false {
			switches = append(switches, change.Path)
		}
	}
	return "", switches
}

// checkFound returns an error unless a chart is the deployed one. It uses up c.
func (s Source) checkFound(c *helm.Chart, options helm.Options, whateverItsDefaults bool) error {
	current := s.History.Current()
	in, same := current.InputWith(c, whateverItsDefaults)
	if !same {
		return errors.New("its files or defaults are not those in the record")
	}
	in.Options = options
	had := current.Stamp.Subcharts
	proven := had != nil && *had == (len(in.Chart.Dependencies()) > 0) && in.SameSubcharts(current)
	if !proven && !s.Prober.Reproduces(in, current) {
		return errors.New("it does not render what is deployed")
	}
	return nil
}
