package helm

import (
	"cmp"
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

// InputWith returns the revision's input with a chart, and whether that is its own as far as a record tells.
// Name and version alone may be another author's, or those of a copy that was edited. It uses up c.
func (r *Revision) InputWith(c *Chart, whateverItsDefaults bool) (_ Input, same bool) {
	stored, declared := r.StoredChart(), slices.Clone(c.Metadata.Dependencies)
	in := Input{Helm: r.Helm, Chart: c, Values: diff.Clone(r.Values)}
	if whateverItsDefaults { // Those of the record still say which subcharts are on.
		in.setDefaults(diff.Clone(stored.Values))
	}
	if VersionOf(c) != r.Chart || in.Prepare() != nil ||
		!SameExtras(&Chart{Metadata: stored.Metadata}, &Chart{Metadata: in.Chart.Metadata}) {
		return in, false
	}
	if whateverItsDefaults {
		return in, SameFiles(renderable(stored), renderable(in.Chart))
	}
	compared, own := in, *in.Chart
	compared.Chart, own.Values = &own, diff.Clone(own.Values)
	for _, dependency := range declared {
		// --reuse-values leaves the defaults of a subchart that it switches off among the parent's.
		if name := cmp.Or(dependency.Alias, dependency.Name); !declares(in.Chart, name) {
			delete(stored.Values, name)
			delete(own.Values, name)
		}
	}
	return in, compared.SameChart(stored)
}

// SameSubcharts reports whether an input has no subcharts, or provably those of a revision that we wrote.
// Only the fingerprint tells, so it is taken with the revision's defaults, and with its values
// in the types that they may have had.
func (in Input) SameSubcharts(r *Revision) bool {
	if len(in.Chart.Dependencies()) == 0 {
		return true
	}
	c := *in.Chart
	c.Values, in.Chart = r.Record.Chart.Values, &c
	for _, in.Values = range []map[string]any{in.Values, r.Values, r.ValuesAsSet()} {
		if in.Fingerprint() == r.Stamp.Inputs {
			return true
		}
	}
	return false
}

// ValuesAsSet returns the revision's values with whole numbers as --set gives them. A record
// has them as a file does, and templates tell the two apart.
func (r *Revision) ValuesAsSet() map[string]any {
	return diff.Rewrite(nil, r.Values, func(_ diff.Path, scalar any) any {
		if number, is := scalar.(float64); is && number == float64(int64(number)) {
			return int64(number)
		}
		return scalar
	}).(map[string]any)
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

// ComputedValues returns what the templates saw for a revision, and what they will see for an input.
func (r *Revision) ComputedValues(in Input) (before, after map[string]any) {
	before, _ = in.dialect().coalesce(r.Record.Chart, r.Values) // The render reports what is wrong.
	after, _ = in.dialect().coalesce(in.Chart, in.Values)
	diff.DropNulls(before)
	diff.DropNulls(after)
	return before, after
}
