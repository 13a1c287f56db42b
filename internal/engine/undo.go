package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// planUndo plans taking back what some rounds wrote, last first.
func (e *Engine) planUndo(
	ctx context.Context, rounds [][]written, progress func(plan.Event),
) (*planner.Proposal, error) {
	request := planner.Request{Undo: &plan.Footprint{}}
	var lost []plan.Release
	var earlier []release.ID
	for _, wrote := range rounds {
		for _, w := range wrote {
			switch goal, possible := planner.Undoing(w.Work); {
			case possible:
				goal.Needs = slices.Concat(goal.Needs, earlier)
				request.Goals = append(request.Goals, goal)
				*request.Undo = request.Undo.With(w.made)
			case w.Action == plan.Uninstall:
				lost = append(lost, plan.Lost(w.ID))
			}
		}
		for _, w := range wrote {
			earlier = append(earlier, w.ID)
		}
	}
	undo, err := e.plan(ctx, request, progress)
	if err == nil {
		undo.Plan.Releases = append(undo.Plan.Releases, lost...)
	}
	return undo, err
}

// undoAtomically takes failed work back, and says how that went.
func (r *round) undoAtomically(ctx context.Context, w written) (report string, undone bool) {
	undo, err := r.planUndo(ctx, [][]written{{w}}, func(plan.Event) {})
	if err != nil {
		return fmt.Sprintf("It could not be undone: %v", err), false
	}
	if len(undo.Work) == 0 {
		return "It was not undone: its revision is not the newest.", false
	}
	outcome, _ := r.apply(ctx, undo, plan.Approval{Releases: []release.ID{w.ID}}, r.commands, func(event plan.Event) {
		if event.Stage == plan.Working {
			r.progress(event)
		}
	})
	if outcome[0].Stage != plan.Applied {
		return "It could not be undone: " + outcome[0].Message, false
	}
	report = "It was uninstalled, since it is atomic."
	if w.Before.Deployed > 0 {
		report = fmt.Sprintf("It was rolled back to revision %d, since it is atomic.", w.Before.Deployed)
	}
	return strings.TrimSpace(report + "\n" + outcome[0].Message), true
}
