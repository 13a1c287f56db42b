package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// survey gathers the facts of the request's goals, and of its orphans. Discovery,
// the search for orphans and the first histories go out together. If the fault is
// with some releases, their planners are returned beside the error.
func (e *Engine) survey(ctx context.Context, request *Request, progress func(plan.Event)) ([]*planner, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	discovered := meanwhile(func() error { return e.cluster.Discover(ctx) }, abort)
	var orphans []Goal
	searched := meanwhile(func() (err error) {
		orphans, err = e.orphans(ctx, request.Ownership)
		return cmp.Or(discovered(), err) // Only discovery says well that nobody is there.
	}, abort)

	planners := e.newPlanners(request, request.Goals)
	assignNamespaces(planners, request.Namespaces)
	failure := e.gatherAll(ctx, planners, discovered, progress)
	if searched() == nil {
		removers := e.newPlanners(request, orphans)
		planners, failure = append(planners, removers...), errors.Join(failure, e.gatherAll(ctx, removers, discovered, progress))
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return planners, failure
}

func (e *Engine) newPlanners(request *Request, goals []Goal) []*planner {
	planners := make([]*planner, len(goals))
	byID := map[release.ID]*planner{}
	for i, goal := range goals {
		planners[i] = newPlanner(e, request, goal)
		byID[goal.ID()] = planners[i]
	}
	for _, p := range planners {
		for _, id := range p.goal.After {
			if need, planned := byID[id]; planned {
				p.needs, p.facts.Needs = append(p.needs, need), append(p.facts.Needs, id)
			}
		}
	}
	return planners
}

// gatherAll runs each planner after those that it needs. A render cannot be
// cancelled, and an interrupted plan does not wait for it.
func (e *Engine) gatherAll(ctx context.Context, planners []*planner, discovered func() error, progress func(plan.Event)) error {
	errs := make([]error, len(planners))
	tasks := make([]task, len(planners))
	for i, p := range planners {
		tasks[i] = task{id: p.facts.ID, after: p.facts.Needs, run: func() {
			progress(plan.Event{Stage: plan.Planning, ID: p.facts.ID})
			planned := plan.Event{Stage: plan.Planned, ID: p.facts.ID}
			if err := guarded(func() error { return p.gather(ctx, discovered) }); err != nil {
				errs[i] = fmt.Errorf("%s: %w", p.facts.ID, err)
				p.facts.Action = plan.Deferred // Those that need it add no errors of their own.
			} else {
				planned.Action = p.outlook()
			}
			progress(planned)
		}}
	}
	select {
	case <-runInOrder(tasks, e.config.Concurrency):
		return errors.Join(errs...)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
