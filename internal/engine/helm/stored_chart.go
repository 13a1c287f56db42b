package helm

import (
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// StoredChart returns a copy of a revision's chart as its record holds it, which is without subcharts.
func (r *Revision) StoredChart() *Chart {
	c, metadata := *r.Record.Chart, *r.Record.Chart.Metadata
	metadata.Annotations = maps.Clone(metadata.Annotations)
	delete(metadata.Annotations, stampAnnotation)
	delete(metadata.Annotations, appliedAnnotation)
	c.Metadata, c.Values = &metadata, diff.Clone(c.Values)
	return &c
}

// HasChart reports whether a chart is the revision's. Name and version alone may be another author's.
func (r *Revision) HasChart(c *Chart) bool {
	return VersionOf(c) == r.Chart && SameFiles(renderable(r.Record.Chart), renderable(c))
}

// HasPlainObjects reports whether any of the revision's objects came from a manifest, and from no template.
func (r *Revision) HasPlainObjects() bool {
	return IsEmpty(r.Record.Chart) || slices.ContainsFunc(r.Members, func(d release.Document) bool {
		return path.Dir(d.Template) == PlainFolder
	})
}

// PlainFolder is where the objects that come from no template are said to be.
const PlainFolder = "manifests"

// HadSubcharts reports whether a revision's chart is known to have had any. Helm forgets
// the dependencies that were switched off, unless the chart has a lock file.
func (r *Revision) HadSubcharts() bool {
	if r.Stamp.Subcharts != nil {
		return *r.Stamp.Subcharts
	}
	c := r.Record.Chart
	return len(c.Metadata.Dependencies) > 0 || c.Lock != nil && len(c.Lock.Dependencies) > 0 ||
		slices.ContainsFunc(c.Files, func(f *chart.File) bool { return f.Name == "requirements.yaml" }) ||
		slices.ContainsFunc(r.Documents(), func(d release.Document) bool {
			return strings.HasPrefix(d.Template, c.Name()+"/charts/")
		})
}

// switchNames are the keys that the conditions of dependencies usually end in.
var switchNames = []string{"enabled", "enable", "install", "deploy", "create"}

// ForgottenSwitch returns a value that is newly switched on and that no template of a revision's chart
// names, or nil. It may be the condition of a subchart that Helm has forgotten.
func (r *Revision) ForgottenSwitch(values map[string]any) (found diff.Path) {
	if r.Stamp.Subcharts != nil {
		return nil
	}
	templates := Vocabulary(&Chart{Metadata: r.Record.Chart.Metadata, Templates: r.Record.Chart.Templates})
	diff.Walk(nil, values, func(at diff.Path, value any) {
		before, _ := at.In(r.Values)
		if value != true || before == true || len(at) < 2 {
			return
		}
		parent, key := at[len(at)-2].Field, at.LastField()
		// Within with, a template names the two apart.
		named := templates.Words[parent+"."+key] || templates.Words[parent] && templates.Words["."+key] ||
			templates.Whole[at[0].Field]
		if !named && (parent == "tags" || slices.Contains(switchNames, key)) {
			found = slices.Clone(at)
		}
	})
	return found
}
