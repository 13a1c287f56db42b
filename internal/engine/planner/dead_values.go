package planner

import (
	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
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
	return render.Source{
		Spec:     r.goal.Spec,
		Reader:   r.reader(r.lookups.answer),
		Charts:   r.request.Charts,
		Secrets:  r.cluster.Secrets,
		Deployed: r.history.Base(),
		History:  r.history,
	}.DeadValues(in, d.UnknownKeys)
}
