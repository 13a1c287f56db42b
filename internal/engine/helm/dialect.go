package helm

import (
	"iter"
	"text/template"

	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A dialect is all in which Helm 3 and Helm 4 render differently. Both take and
// give Helm 3's types, in which the rest of the plugin keeps charts and records.
//
// One engine cannot serve both: .Chart is a struct in Helm 3, and a map in Helm 4.
type dialect interface {
	// prepare returns the chart with its dependencies processed. It may change c.
	prepare(c *Chart, values map[string]any) (*Chart, error)
	// coalesce lays values over the chart's defaults.
	coalesce(c *Chart, values map[string]any) (map[string]any, error)
	// reuse lays values over those of an earlier revision. It may change both.
	reuse(values, earlier map[string]any) map[string]any
	// capabilities returns .Capabilities, and a stand-in for it that asks a witness.
	capabilities(in Input, ask apiWitness) (own, witnessed any)
	// execute runs the templates on the top-level object, with some functions replaced.
	execute(c *Chart, top map[string]any, lookup Lookup, functions template.FuncMap) (map[string]string, error)
	// split gives the documents of a file as sort does.
	split(file string) iter.Seq[string]
	// sort sets the hooks apart, and puts the other documents in the order of an install.
	sort(files map[string]string) ([]*helmrelease.Hook, []releaseutil.Manifest, error)
}

func (in Input) dialect() dialect {
	switch {
	case in.minor != nil:
		return in.minor
	case in.Helm == release.Helm4:
		return helm4{}
	default:
		return helm3{}
	}
}
