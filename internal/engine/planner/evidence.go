package planner

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// evidence tells plan.Evidence how to find out whether the deployed revision is the wanted one.
// observed gives that revision's objects, and its error is the caller's to report.
func (r *rendering) evidence(observed func() (*membership, error)) plan.Evidence {
	deployed := r.history.Base()
	return plan.Evidence{
		SameRequest: r.sameRequest(deployed),
		Stamped:     deployed.Stamp.Inputs != "",
		SameInputs:  deployed.Stamp.Inputs == r.stamp.Inputs,
		SameChecks:  deployed.Stamp.Checks == r.stamp.Checks,
		Opaque:      r.input.Opaque,
		SameAnswers: func() bool { return r.sameAnswers(deployed.Stamp) },
		FieldsEdited: func() bool {
			members, err := observed()
			return err == nil && members.hasChange(isEdit)
		},
		Renders: func() bool { return r.render() == nil && r.doubt(false) == "" },
		SameOutput: func() bool {
			stored, rendered := deployed.Documents(), r.revision.Documents()
			return plan.SameShape(stored, rendered) && len(plan.Differ(stored, stored, rendered)) == 0
		},
		SameCluster: func() bool { return deployed.Stamp.Cluster == r.stamp.Cluster },
		SameFiles:   func() bool { return helm.SameChart(deployed.Record.Chart, r.input.Chart) },
		ByChance:    r.differsByChance,
		AdoptsEdit: func() bool {
			members, err := observed()
			return err == nil && len(r.lookups.seen) > 0 && r.adoptsEdit(members.objects)
		},
	}
}

func isEdit(c diff.Change) bool { return c.Op == diff.OpChange }

func (r *rendering) sameRequest(deployed *helm.Revision) bool {
	chart := r.input.Chart
	switch {
	case r.request.Redeploy, r.head.Status != release.Deployed:
		return false
	case r.goal.CRDs == release.CRDsUpdate && !helm.SameFiles(helm.OwnCRDs(deployed.Record.Chart), helm.OwnCRDs(chart)):
		return false
	default:
		return deployed.Chart == helm.VersionOf(chart) && diff.Equal(deployed.Values, r.input.Values)
	}
}

// sameAnswers leaves a lookup's error to the render, which reports it if it still asks.
func (r *rendering) sameAnswers(stamp helm.Stamp) bool {
	replayed, err := r.replay()
	own := r.ownKeys()
	return err == nil && replayed.doubt(own, false) == "" &&
		clusterFingerprint(r.input, stamp.APIs, replayed.inputs(own)) == stamp.Cluster
}

// clusterFingerprint identifies all that a render saw of the cluster.
func clusterFingerprint(in helm.Input, askedAPIs []string, inputs []target.Input) string {
	served := in.APIVersions
	if !slices.Contains(askedAPIs, helm.AllAPIs) {
		served = slices.DeleteFunc(append([]string{}, askedAPIs...), func(name string) bool {
			return !slices.Contains(in.APIVersions, name)
		})
	}
	return target.Digest(struct {
		Version string
		APIs    []string
		Inputs  []target.Input
	}{in.KubeVersion.GitVersion, served, inputs})
}

// adoptsEdit reports whether the render has a field's edited value.
func (r *rendering) adoptsEdit(live []*object) bool {
	deployed := r.history.Base().Members
	rendered := plan.Counterparts(deployed, r.revision.Members)
	for i, stored := range deployed {
		key := r.kinds.locate(stored.Ref).Key()
		n := slices.IndexFunc(live, func(o *object) bool { return o.Key() == key })
		if n >= 0 && slices.ContainsFunc(live[n].Changes, func(c diff.Change) bool {
			value, _ := c.Path.In(rendered[i])
			return isEdit(c) && diff.Equal(value, c.From)
		}) {
			return true
		}
	}
	return false
}

// maxProbes bounds the renders spent on telling chance from change. One shows a
// random password; a choice among few values can take several.
const maxProbes = 8

// differsByChance renders as the deployed revision was rendered, and reports
// whether all that differs from it also differs between such renders.
func (r *rendering) differsByChance() bool {
	asStored := r.again()
	asStored.SkipSchema = true
	asStored.Revision, asStored.Install = r.history.RenderedAs(r.history.Base().Record)
	// A password that lookup now keeps was random when it was first made, and so
	// was its checksum.
	asFirst := asStored
	asFirst.Install, asFirst.Lookup = true, r.lookups.hiding(r.ownKeys())
	if asStored.Install {
		asStored = asFirst
	}

	stored, again := r.history.Base().Documents(), r.probe(asStored)
	if !plan.SameShape(stored, again) {
		return false
	}
	unexplained := plan.Differ(stored, stored, again)
	if len(unexplained) > 0 && !r.input.Volatile() {
		return false
	}
	for n := 0; n < maxProbes && len(unexplained) > 0; n++ {
		first, second := again, asStored
		if n == 1 && !asStored.Install {
			first, second = r.probe(asFirst), asFirst
		}
		for ref, volatile := range plan.Differ(stored, first, r.probe(second.WithShiftedClock())) {
			unexplained[ref] = plan.Unexplained(unexplained[ref], volatile)
			if len(unexplained[ref]) == 0 {
				delete(unexplained, ref)
			}
		}
	}
	return len(unexplained) == 0
}
