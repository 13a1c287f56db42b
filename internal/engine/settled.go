package engine

import (
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// maxProbes bounds the renders spent on telling chance from change. One shows a
// random password; a choice among few values can take several.
const maxProbes = 8

// mayBeSettled reports whether nothing but a render could speak for a new revision.
func (p *planner) mayBeSettled(r *rendering) bool {
	if p.request.Redeploy || r.input.Install || p.history.Head().Status != plan.StatusDeployed {
		return false
	}
	deployed := p.history.Base()
	was, is := deployed.Chart.Metadata, r.input.Chart.Metadata
	if was.Name != is.Name || was.Version != is.Version || was.AppVersion != is.AppVersion || !diff.Equal(deployed.Config, r.input.Values) {
		return false
	}
	return !p.facts.Policy.UpdateCRDs || helm.SameFiles(ownCRDs(deployed.Chart), ownCRDs(r.input.Chart))
}

// isSettled reports whether the deployed revision is what the manifest asks for,
// chance and the clock aside.
func (p *planner) isSettled(r *rendering) bool {
	if !p.mayBeSettled(r) {
		return false
	}
	deployed := p.history.Base()
	stored, rendered := p.stored[0].all(), r.all()
	if sameShape(stored, rendered) && len(compare(stored, stored, rendered)) == 0 {
		return true
	}

	// With another chart or other values, a real edit may share a field with a
	// generated value, so no difference is explained away.
	switch stamp, _ := helm.StampOf(deployed); {
	case stamp.Inputs == "":
		return helm.SameChart(deployed.Chart, r.input.Chart) && p.differsByChance(r)
	case stamp.Inputs != r.stamp.Inputs:
		return false
	default:
		return stamp.Cluster == r.stamp.Cluster && !r.input.Opaque || p.differsByChance(r)
	}
}

func ownCRDs(c *chart.Chart) []*chart.File {
	var files []*chart.File
	for _, crd := range c.CRDObjects() {
		if slices.Contains(c.Files, crd.File) {
			files = append(files, crd.File)
		}
	}
	return files
}

// differsByChance renders as the deployed revision was rendered, and reports
// whether all that differs from it also differs between such renders.
func (p *planner) differsByChance(r *rendering) bool {
	asStored := r.input
	asStored.SkipSchema, asStored.Lookup = true, r.lookups.answer
	asStored.Revision, asStored.Install = p.history.RenderedAs(p.history.Base())
	// A password that lookup now keeps was random when it was first made, and so
	// was its checksum.
	asFirst := asStored
	asFirst.Install, asFirst.Lookup = true, r.lookups.hiding(p.ownKeys(r))
	if asStored.Install {
		asStored = asFirst
	}

	stored, again := p.stored[0].all(), p.probe(asStored)
	if !sameShape(stored, again) {
		return false
	}
	unexplained := compare(stored, stored, again)
	if len(unexplained) > 0 && !r.input.Volatile() {
		return false
	}
	for n := 0; n < maxProbes && len(unexplained) > 0; n++ {
		first, second := again, asStored
		if n == 1 && !asStored.Install {
			first, second = p.probe(asFirst), asFirst
		}
		for ref, volatile := range compare(stored, first, p.probe(second.Elsewhen())) {
			unexplained[ref] = plan.Unexplained(unexplained[ref], volatile)
			if len(unexplained[ref]) == 0 {
				delete(unexplained, ref)
			}
		}
	}
	return len(unexplained) == 0
}

// findGenerated returns what a second render makes differently.
func (p *planner) findGenerated(r *rendering) differences {
	if !r.input.Volatile() {
		return nil
	}
	repeated, err := r.tracer.repeat()
	if err != nil {
		return nil
	}
	varied, err := r.revision.Vary(r.input, repeated)
	if err != nil {
		return nil
	}
	second := p.documentsOf(varied)
	first := slices.DeleteFunc(r.all(), func(d helm.Document) bool {
		return r.input.Rewrite == nil && !slices.ContainsFunc(second, func(other helm.Document) bool { return other.Template == d.Template })
	})
	return compare(first, first, second)
}

// probe renders a variation of an input. One that fails explains nothing.
func (p *planner) probe(in helm.Input) []helm.Document {
	out, err := helm.Render(in)
	if err != nil {
		return nil
	}
	return p.documentsOf(out.Release)
}

func (p *planner) documentsOf(probed *release.Release) []helm.Document {
	parsed, err := parseContents(p.parser, probed)
	if err != nil {
		return nil
	}
	return parsed.all()
}
