package engine

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A Proposal is a plan with the exact bytes that applying it will send. Those
// hold secrets, and stay private.
type Proposal struct {
	engine *Engine
	plan   *plan.Plan
	jobs   []*job
}

// Plan returns what there is to review.
func (p *Proposal) Plan() *plan.Plan { return p.plan }

// A job is all that it takes to apply one release.
type job struct {
	helm.Operation
	Wait bool
	// Prerequisites are written before the record and the hooks, Steps after.
	Prerequisites, Steps []*step
	Inputs               []clusterInput
}

// A step is the write of one object.
type step struct {
	plan.Ref
	// Action is empty for an object that needs no write.
	Action  plan.ObjectAction
	Stored  []map[string]any
	Desired map[string]any
	Ignored []diff.Path

	// UID and Changes identify the object and the write that were approved.
	UID, Changes string
	Autoscaled   bool
	// Shared marks what other releases may write too, and Unreadable what the
	// user may not read. Neither is checked for staleness.
	Shared, Unreadable bool
	// Excused is the refusal of its dry run, which earlier writes will lift.
	Excused string
	// NewSchema says that its CRD is written first.
	NewSchema bool
}

func (e *Engine) propose(built *plan.Plan, planners []*planner) *Proposal {
	proposal := &Proposal{engine: e, plan: built}
	for i, p := range planners {
		planned := &built.Releases[i]
		steps := newSteps(p.objects(), planned)
		proposal.jobs = append(proposal.jobs, &job{
			Operation: helm.Operation{
				ID: planned.ID, Action: planned.Action, Head: p.history.Head(), Draft: p.draft,
				Restores: p.facts.Restores, MaxHistory: p.goal.MaxHistory, Timeout: p.goal.Timeout.Duration,
			},
			Wait: p.goal.Wait, Inputs: p.inputs,
			Prerequisites: steps[:len(p.prerequisites)], Steps: steps[len(p.prerequisites):],
		})
	}
	return proposal
}

func newSteps(objects []*object, planned *plan.Release) []*step {
	steps := make([]*step, len(objects))
	for i, o := range objects {
		steps[i] = &step{
			Ref: o.Ref, Stored: o.versions, Desired: o.Desired, Ignored: o.ignored,
			UID: o.uid, Autoscaled: o.Autoscaled, NewSchema: o.newSchema, Unreadable: o.Unreadable,
			Shared: o.Role != plan.RoleMember || o.Is("", "Namespace") && o.Live == nil,
		}
		if o.merged != nil {
			steps[i].Changes = steps[i].digest(o.merged)
		}
	}
	for _, o := range planned.Objects {
		steps[o.Index].Action = o.Action
		if refusal := objects[o.Index].Trial.Refusal; o.Excused && !refusal.Immutable() {
			steps[o.Index].Excused = refusal.Message
		}
	}
	return steps
}

func (s *step) merge(live map[string]any) *merge.Result {
	return merge.Merge(merge.Input{Stored: s.Stored, Desired: s.Desired, Live: live, Ignored: s.Ignored})
}

// digest identifies the field changes of a merge.
func (s *step) digest(merged *merge.Result) string {
	return digest(slices.DeleteFunc(append([]diff.Change{}, merged.Estimate()...), func(c diff.Change) bool {
		return s.Autoscaled && c.Path.Is(plan.Replicas)
	}))
}
