package planner

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// ignoresStatus reports whether the server will disregard the status in a write of the object.
func (k kinds) ignoresStatus(ref release.Ref) bool {
	if definition, _ := k.definitionOf(ref); definition.Changing {
		return slices.Contains(definition.WithStatus, ref.APIVersion)
	}
	return !cluster.IsCustom(ref) || k.served.HasStatus(ref)
}

// dropStatus forgets the status that the chart gives the object, and gave it.
func (o *object) dropStatus() {
	o.rendered, o.Desired = plan.WithoutStatus(o.rendered), plan.WithoutStatus(o.Desired)
	o.Stored, o.versions = plan.WithoutStatus(o.Stored), slices.Clone(o.versions)
	for i, version := range o.versions {
		o.versions[i] = plan.WithoutStatus(version)
	}
}
