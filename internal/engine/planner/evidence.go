package planner

import (
	"maps"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// proveUnchanged returns a rendering which shows that the deployed revision is the wanted one, or nil.
func (r *rendering) proveUnchanged(observed func() (*membership, error)) *rendering {
	deployed := r.history.Base()
	// A revision that Helm wrote always takes renders to tell, and none of those is deployed.
	if deployed.Stamp.Version == 0 && r.sameRequest(deployed) && r.input.MayMakeKeys() {
		if proof := r.with(r.input.Keyless()).prove(observed); proof != nil {
			return proof
		}
	}
	return r.prove(observed)
}

func (r *rendering) prove(observed func() (*membership, error)) *rendering {
	if r.evidence(observed).Unchanged() {
		return r
	}
	// Some charts refuse every upgrade that is not given the passwords which their install made up.
	origin := r.history.Base().Origin
	if origin.Install && r.render() != nil {
		if installing := r.as(origin); installing.evidence(observed).Unchanged() {
			return installing
		}
	}
	return nil
}

// evidence tells plan.Evidence how to find out whether the deployed revision is the wanted one.
// observed gives that revision's objects, and its error is the caller's to report.
func (r *rendering) evidence(observed func() (*membership, error)) plan.Evidence {
	deployed := r.history.Base()
	return plan.Evidence{
		SameRequest: r.sameRequest(deployed),
		Stamped:     r.fingerprintDecides(deployed),
		SameInputs:  deployed.Stamp.Inputs == r.stamp.Inputs,
		SameChecks:  deployed.Stamp.Checks == r.stamp.Checks,
		SameExtras:  r.sameExtras(deployed),
		Opaque:      r.input.Opaque,
		SameAnswers: func() bool { return r.sameAnswers(deployed.Stamp) },
		FieldsEdited: func() bool {
			members, err := observed()
			return err == nil && members.hasChange(isEdit)
		},
		Renders: func() bool { return r.render() == nil && r.whyDeferred(false) == "" },
		SameOutput: func() bool {
			stored, rendered := deployed.Documents(), r.revision.Documents()
			return plan.SameShape(stored, rendered) && len(plan.Differ(stored, stored, rendered)) == 0
		},
		SameCluster: func() bool { return r.sameCluster(r.stamp.Cluster, r.stamp.Versions) },
		SameFiles:   func() bool { return r.input.SameChart(deployed.Record.Chart) },
		ReadsExtras: r.readsExtras,
		ByChance:    func() bool { return r.reproduces(deployed) && r.samePinned() },
		AdoptsEdit: func() bool {
			members, err := observed()
			return err == nil && len(r.lookups.seen) > 0 && r.adoptsEdit(members.objects)
		},
	}
}

// fingerprintDecides reports whether another fingerprint means other inputs. Among command lines it need
// not: a record changes the types of numbers, and --reuse-values moves values among the defaults.
func (r *rendering) fingerprintDecides(deployed *helm.Revision) bool {
	stamped := deployed.Stamp.Inputs
	exact := r.goal.OneOff == nil && r.goal.Reuse == release.ReuseNothing
	return stamped != "" && (stamped == r.stamp.Inputs || exact || !r.input.SameSubcharts(deployed))
}

func isEdit(c diff.Change) bool { return c.Op == diff.OpChange }

func (r *rendering) sameExtras(deployed *helm.Revision) bool {
	if deployed.Stamp.Extras == "" {
		return helm.SameExtras(deployed.Record.Chart, r.input.Chart)
	}
	return deployed.Stamp.Extras == r.stamp.Extras
}

func (r *rendering) sameRequest(deployed *helm.Revision) bool {
	chart := r.input.Chart
	switch {
	case r.request.Redeploy, r.head.Status != release.Deployed, deployed.Helm != r.input.Helm:
		return false
	case !maps.Equal(r.goal.Relabel(deployed.Record.Labels), deployed.Record.Labels):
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
	if err != nil || replayed.whyDeferred(own, false) != "" {
		return false
	}
	inputs := replayed.inputs(own)
	return r.sameCluster(clusterFingerprint(r.input, stamp.APIs, inputs), versionsOf(inputs))
}

// sameCluster compares fingerprints with the deployed revision's. For an older stamp,
// which has none of the versions, the templates tell whether those matter.
func (r *rendering) sameCluster(cluster, versions string) bool {
	stamp := r.history.Base().Stamp
	return cluster == stamp.Cluster && (versions == stamp.Versions || stamp.Versions == "" && !r.input.MentionsVersions())
}

// versionsOf identifies the versions of the objects that templates read, or is empty if they read none.
func versionsOf(inputs []target.Input) string {
	var versions []string
	for _, input := range inputs {
		if input.Content != "" {
			versions = append(versions, input.UIDs, input.ResourceVersions)
		}
	}
	if versions == nil {
		return ""
	}
	return target.Digest(versions)
}

// clusterFingerprint identifies all that a render saw of the cluster.
func clusterFingerprint(in helm.Input, askedAPIs []string, inputs []target.Input) string {
	served := in.APIVersions
	if !slices.Contains(askedAPIs, helm.AllAPIs) {
		served = slices.DeleteFunc(append([]string{}, askedAPIs...), func(name string) bool {
			return !slices.Contains(in.APIVersions, name)
		})
	}
	// Stamps hold the digest of this JSON, so it must not change.
	type answer struct {
		Query    release.Ref `json:"query"`
		Content  string      `json:"content"`
		Status   string      `json:"status"`
		Foreseen bool        `json:"foreseen"`
		Data     string      `json:"data"`
	}
	var answers []answer
	for _, input := range inputs {
		answers = append(answers, answer{input.Query, input.Content, input.Status, input.Foreseen, input.Data})
	}
	return target.Digest(struct {
		Version string
		APIs    []string
		Inputs  []answer
	}{in.KubeVersion.GitVersion, served, answers})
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
