package helm

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Chart is a loaded one.
type Chart = chart.Chart

// plainVersion is the chart version of a release that has only plain objects.
const plainVersion = "0.0.0"

// EmptyChart returns the chart of a release that has only plain objects.
func EmptyChart(name string) *Chart {
	return &Chart{Metadata: &chart.Metadata{APIVersion: chart.APIVersionV2, Name: name, Version: plainVersion}}
}

// IsEmpty reports whether EmptyChart made a chart.
func IsEmpty(c *Chart) bool { return c.Metadata.Version == plainVersion && len(c.Templates) == 0 }

// VersionOf names a chart.
func VersionOf(c *Chart) release.ChartVersion {
	return release.ChartVersion{Name: c.Name(), Version: c.Metadata.Version, AppVersion: c.Metadata.AppVersion}
}

// withDependencies returns a chart and all below it, in a fixed order.
func withDependencies(c *Chart) []*Chart {
	all := []*Chart{c}
	for _, dependency := range sortedDependencies(c) {
		all = append(all, withDependencies(dependency)...)
	}
	return all
}

// edited returns a copy of a chart and its subcharts, each of which edit has seen. They keep their
// paths: in Helm 3, two aliases of a chart share its subcharts, which are rendered under only one.
func edited(c *Chart, edit func(*Chart)) *Chart {
	copied := *c
	copied.SetDependencies()
	for _, dependency := range c.Dependencies() {
		child := new(Chart)
		copied.AddDependency(child)
		*child = *edited(dependency, edit) // This restores its parent.
	}
	edit(&copied)
	return &copied
}

func sortedDependencies(c *chart.Chart) []*chart.Chart {
	return slices.SortedFunc(slices.Values(c.Dependencies()), func(a, b *chart.Chart) int {
		return strings.Compare(a.Name(), b.Name())
	})
}

// CRDs returns the objects in the crds folders of a chart and its subcharts.
func CRDs(c *Chart) ([]release.Document, error) {
	files, err := parallel.Map(c.CRDObjects(), func(file chart.CRD) ([]release.Document, error) {
		documents, err := parseStream(file.File.Data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Filename, err)
		}
		for i := range documents {
			documents[i].Template = file.Filename
		}
		return documents, nil
	})
	return slices.Concat(files...), err
}

// OwnCRDs returns the files of the chart's own crds folder, which a record holds.
func OwnCRDs(c *Chart) []*chart.File {
	var files []*chart.File
	for _, crd := range c.CRDObjects() {
		if slices.Contains(c.Files, crd.File) {
			files = append(files, crd.File)
		}
	}
	return files
}

// BuiltInAPIs returns the APIs that charts are told of without a cluster.
func BuiltInAPIs() []string { return chartutil.DefaultVersionSet }
