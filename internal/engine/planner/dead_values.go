package planner

import (
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// deadValues finds the values that stop working with a new chart. It asks the cluster nothing.
func (r *rendering) deadValues(d draft) plan.DeadValues {
	if !d.situation.Succeeded {
		return plan.DeadValues{}
	}
	in := r.input
	in.Lookup = func(query release.Ref) (map[string]any, error) {
		return r.lookups.answers[r.lookups.scoped(query)], nil
	}
	source := r.source()
	source.Reader = r.reader(r.lookups.answer) // These reads are no inputs of the render.
	return source.DeadValues(in, d.UnknownKeys)
}
