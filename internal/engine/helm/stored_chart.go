package helm

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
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

// HasChart reports whether a chart is the revision's, as far as a record tells. Name and version alone
// may be another author's, or those of a copy that was edited. It uses up c.
func (r *Revision) HasChart(c *Chart, whateverItsDefaults bool) bool {
	stored, declared := r.StoredChart(), slices.Clone(c.Metadata.Dependencies)
	in := Input{Helm: r.Helm, Chart: c, Values: diff.Clone(r.Values)}
	if whateverItsDefaults { // Those of the record still say which subcharts are on.
		in.setDefaults(diff.Clone(stored.Values))
	}
	if VersionOf(c) != r.Chart || in.Prepare() != nil ||
		!SameExtras(&Chart{Metadata: stored.Metadata}, &Chart{Metadata: in.Chart.Metadata}) {
		return false
	}
	if whateverItsDefaults {
		return SameFiles(renderable(stored), renderable(in.Chart))
	}
	for _, dependency := range declared {
		// --reuse-values leaves the defaults of a subchart that it switches off among the parent's.
		if name := cmp.Or(dependency.Alias, dependency.Name); !declares(in.Chart, name) {
			delete(stored.Values, name)
			delete(in.Chart.Values, name)
		}
	}
	return in.SameChart(stored)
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
	asSet := diff.Rewrite(nil, r.Values, func(_ diff.Path, scalar any) any {
		if number, is := scalar.(float64); is && number == float64(int64(number)) {
			return int64(number)
		}
		return scalar
	})
	for _, in.Values = range []map[string]any{in.Values, r.Values, asSet.(map[string]any)} {
		if in.Fingerprint() == r.Stamp.Inputs {
			return true
		}
	}
	return false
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

// ForgottenSwitch returns a value that an input switches on and that no template of a revision's chart
// names, or nil. It may be the condition of a subchart that Helm has forgotten.
func (r *Revision) ForgottenSwitch(in Input) (found diff.Path) {
	if r.Stamp.Subcharts != nil {
		return nil
	}
	before, _ := in.dialect().coalesce(r.Record.Chart, r.Values) // The render reports what is wrong.
	after, _ := in.dialect().coalesce(in.Chart, in.Values)
	templates := Vocabulary(&Chart{Metadata: r.Record.Chart.Metadata, Templates: r.Record.Chart.Templates})
	consider := func(at diff.Path, _ any) {
		was, _ := at.In(before)
		is, _ := at.In(after)
		// A subchart whose condition has no value is on.
		switchedOn := is == true && was != true || was == false && is != false
		if switchedOn && mayBeCondition(at, templates) && (found == nil || at.String() < found.String()) {
			found = slices.Clone(at)
		}
	}
	diff.Walk(nil, before, consider)
	diff.Walk(nil, after, consider)
	return found
}

func mayBeCondition(at diff.Path, templates *plan.Vocabulary) bool {
	key := at.LastField()
	if len(at) == 1 {
		return !templates.Words[key]
	}
	parent := at[len(at)-2].Field
	// Within with, a template names the two apart.
	named := templates.Words[parent+"."+key] || templates.Words[parent] && templates.Words["."+key] ||
		templates.Whole[at[0].Field]
	return !named && (parent == "tags" || slices.Contains(switchNames, key))
}
