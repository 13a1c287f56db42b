// Package render makes the input of a chart's templates from a release's Spec, and learns what
// they make of its secrets. It reads a cluster only through the lookups that it is given.
package render

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Source reads a release's values, objects and chart.
type Source struct {
	Spec    release.Spec
	Reader  release.Reader
	Charts  *charts.Loader
	Secrets *mask.Set
	// Deployed is the revision in use, if there is one and a cluster to ask.
	Deployed *helm.Revision
	// History is where reused values and a deployed chart come from.
	History *helm.History
	// Prober is needed for a deployed chart.
	Prober Prober
}

// An Assembly is what a Source contributes to a render. The cluster's part of
// the input is left to the caller.
type Assembly struct {
	Input  helm.Input
	Values *release.Values
	// NewerVersion is a chart version that was passed over.
	NewerVersion    string
	SensitiveFields []helm.SensitiveField
	// Subcharts says whether the chart has any, in use or not. It is nil if that is not known.
	Subcharts *bool
	// Found is the request for a deployed chart that its record could not give.
	Found *charts.Request
	// Switches are the changed values that may also be conditions of subcharts which the record does not show.
	Switches []diff.Path
}

func (s Source) readValues() (*release.Values, error) {
	var deployed map[string]any
	if s.Deployed != nil {
		deployed = s.Deployed.Values
	}
	s.Reader.Helm = s.helmVersion()
	return s.Spec.Content.ReadValues(s.Reader, deployed)
}

func (s Source) helmVersion() release.HelmVersion {
	if s.Deployed != nil {
		return cmp.Or(s.Spec.Helm, s.Deployed.Helm)
	}
	return cmp.Or(s.Spec.Helm, release.Helm3)
}

// Assemble reads all that a render takes.
func (s Source) Assemble() (*Assembly, error) {
	values, valuesErr := s.readValues()
	objects, objectsErr := s.Spec.Content.ReadObjects(s.Reader)
	if err := errors.Join(valuesErr, objectsErr); err != nil {
		return nil, err
	}
	s.Secrets.AddValues(values.Tree, values.Sensitive)

	a, err := s.newAssembly(values)
	if err != nil {
		return nil, err
	}
	if err := s.addChart(a); err != nil {
		return nil, err
	}
	if err := s.addReused(a); err != nil {
		return nil, err
	}
	if err := a.addObjects(objects); err != nil {
		return nil, err
	}
	err = a.Input.Prepare()
	s.Secrets.AddDefaults(a.Input.Chart.Values, values.Sensitive)
	return a, err
}

// newAssembly returns one that has the values and the options.
func (s Source) newAssembly(values *release.Values) (*Assembly, error) {
	a := &Assembly{Values: values, Input: helm.Input{
		ID:         s.Spec.ID,
		Helm:       s.helmVersion(),
		Chart:      helm.EmptyChart(s.Spec.Name),
		Values:     values.Tree,
		SkipSchema: s.Spec.SkipSchemaValidation,
		OneOff:     s.Spec.OneOff,
		Options: helm.Options{
			DNS:           s.Spec.EnableDNS,
			Opaque:        s.Spec.EnableDNS,
			SubchartNotes: s.Spec.RenderSubchartNotes,
			Labels:        s.Spec.CommonLabels,
			Annotations:   s.Spec.CommonAnnotations,
		},
	}}
	return a, addRewrites(&a.Input.Options, &s.Spec)
}

// addReused follows Helm's rule for the values that are deployed.
func (s Source) addReused(a *Assembly) error {
	if s.History == nil || s.History.Current() == nil {
		return nil
	}
	reused, err := a.Input.Reuse(s.Spec.Reuse, s.History.Current())
	if reused {
		a.Values.Tree = a.Input.Values
		a.Values.Sources = slices.Insert(a.Values.Sources, 0, release.ValueSource{Place: "the live release"})
	}
	return err
}

func (a *Assembly) addObjects(objects []release.PlainObject) error {
	a.Input.Plain = map[string]string{}
	for _, object := range objects {
		text, err := yaml.Marshal(object.Fields)
		if err != nil {
			return err
		}
		// Helm skips files whose names start with an underscore.
		a.Input.Plain[path.Join(helm.PlainFolder, strings.TrimLeft(object.File, "_"))] += "---\n" + string(text)
		ref := release.RefOf(object.Fields)
		for _, secret := range object.Sensitive {
			a.SensitiveFields = append(a.SensitiveFields, helm.SensitiveField{Kind: ref.Kind, Name: ref.Name, Path: secret})
		}
	}
	return nil
}
