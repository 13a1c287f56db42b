package engine

import (
	"errors"
	"path"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	helmrelease "helm.sh/helm/v3/pkg/release"
	"sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/values"
)

// plainVersion is the chart version of a release that has only plain objects.
const plainVersion = "0.0.0"

// An assembly is what a manifest contributes to a render. The cluster's part of
// the input is left to the caller.
type assembly struct {
	input  helm.Input
	merged *values.Merged
	// newer is a chart version that was passed over.
	newer           string
	sensitiveFields []helm.SensitiveField
}

// An assembler reads a release's values, objects and chart.
type assembler struct {
	release  *manifest.Release
	resolver manifest.Resolver
	charts   *charts.Loader
	secrets  *mask.Set
	// deployed is the revision in use, if there is one and a cluster to ask.
	deployed *helmrelease.Release
}

func (a assembler) assemble() (*assembly, error) {
	r := a.release
	var live map[string]any
	request := charts.RequestFor(r, a.resolver)
	if a.deployed != nil {
		live, request.Deployed = a.deployed.Config, a.deployed.Chart.Metadata
	}
	merged, valuesErr := values.Merge(r, a.resolver, live)
	objects, objectsErr := values.Objects(r, a.resolver)
	if err := errors.Join(valuesErr, objectsErr); err != nil {
		return nil, err
	}
	a.secrets.AddValues(merged.Tree, merged.Sensitive)

	out := &assembly{merged: merged, input: helm.Input{
		ID: r.ID(), Values: merged.Tree, SkipSchema: r.SkipSchemaValidation,
		Chart:   &chart.Chart{Metadata: &chart.Metadata{APIVersion: chart.APIVersionV2, Name: r.Name, Version: plainVersion}},
		Options: helm.Options{DNS: r.EnableDNS, Opaque: r.EnableDNS, SubchartNotes: r.RenderSubchartNotes, Labels: r.CommonLabels, Annotations: r.CommonAnnotations},
	}}
	if r.Chart != "" {
		loaded, err := a.charts.Load(request)
		if err != nil {
			return nil, err
		}
		out.input.Chart, out.newer = loaded.Chart, loaded.Newer
	}
	if err := out.addObjects(objects); err != nil {
		return nil, err
	}
	if err := addRewrites(&out.input.Options, &r.Options); err != nil {
		return nil, err
	}
	err := helm.Prepare(out.input.Chart, merged.Tree)
	a.secrets.AddDefaults(out.input.Chart.Values, merged.Sensitive)
	return out, err
}

func (a *assembly) addObjects(objects []values.Object) error {
	a.input.Plain = map[string]string{}
	for _, object := range objects {
		text, err := yaml.Marshal(object.Fields)
		if err != nil {
			return err
		}
		// Helm skips files whose names start with an underscore.
		a.input.Plain[path.Join("manifests", strings.TrimLeft(object.File, "_"))] += "---\n" + string(text)
		for _, secret := range object.Sensitive {
			ref := release.RefOf(object.Fields)
			a.sensitiveFields = append(a.sensitiveFields, helm.SensitiveField{Kind: ref.Kind, Name: ref.Name, Path: secret})
		}
	}
	return nil
}

// sensitiveIn returns the paths that fields declare secret in one object.
func sensitiveIn(fields []helm.SensitiveField, kind, name string) []diff.Path {
	var paths []diff.Path
	for _, field := range fields {
		if field.Kind == kind && field.Name == name {
			paths = append(paths, field.Path)
		}
	}
	return paths
}
