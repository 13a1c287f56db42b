package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/kubectlrelease/kubectl-release/internal/engine/planfile"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// RunOptions say what a run starts from, and how it treats a failure.
type RunOptions struct {
	// Request is called for each first plan, unless there is a Saved one.
	Request func(context.Context) (planner.Request, error)
	Saved   *planfile.File
	// RevertOnFailure makes taking the run back the step after a failure.
	RevertOnFailure bool
}

// A Run is a first plan, the rounds for the releases that it deferred, and perhaps an undo.
// Its driver calls Plan or PlanUndo, then Apply, and then asks Next what follows. Progress
// is reported by one goroutine at a time.
type Run struct {
	engine  *Engine
	options RunOptions
	request planner.Request
	// rounds holds what each applied plan wrote.
	rounds   [][]written
	commands commands

	mu sync.Mutex
	// proposal is the last that was planned, and undoing says that it is an undo.
	proposal *planner.Proposal
	undoing  bool
	result   plan.Result
}

// NewRun returns a run. It makes no request.
func (e *Engine) NewRun(options RunOptions) *Run {
	r := &Run{engine: e, options: options, result: plan.Result{OneRound: options.Saved != nil}}
	r.commands.Context, r.commands.Secrets = e.cluster.Context, e.cluster.Secrets
	return r
}

// Plan plans the next round. It writes nothing.
func (r *Run) Plan(ctx context.Context, progress func(plan.Event)) (*plan.Plan, error) {
	proposal, err := r.planRound(ctx, progress)
	r.mu.Lock()
	defer r.mu.Unlock()
	later := len(r.rounds) > 0
	if err != nil {
		if later && ctx.Err() == nil {
			r.result.Stuck = err
		}
		return nil, err
	}
	r.proposal, r.undoing = proposal, false
	if later {
		r.result = r.result.Replanned(proposal.Plan, r.options.RevertOnFailure)
	}
	return proposal.Plan, nil
}

func (r *Run) planRound(ctx context.Context, progress func(plan.Event)) (_ *planner.Proposal, err error) {
	switch {
	case r.options.Saved != nil:
		return r.engine.open(ctx, r.options.Saved)
	case len(r.rounds) == 0:
		if r.request, err = r.options.Request(ctx); err != nil {
			return nil, err
		}
		return r.engine.plan(ctx, r.request, progress)
	}
	request, deferred := r.request, r.Result().Outcome.In(plan.Postponed)
	request.Goals = slices.DeleteFunc(slices.Clone(request.Goals), func(g planner.Goal) bool {
		return !slices.Contains(deferred, g.ID)
	})
	request.Ownership.Listed = nil // Orphans were part of the first round.
	return r.engine.plan(ctx, request, progress)
}

// PlanUndo plans taking back what the run wrote, last first.
func (r *Run) PlanUndo(ctx context.Context, progress func(plan.Event)) (*plan.Plan, error) {
	proposal, err := r.engine.planUndo(ctx, r.rounds, progress)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		if ctx.Err() == nil {
			r.result.Undo = &plan.Undo{Err: err}
		}
		return nil, err
	}
	r.proposal, r.undoing = proposal, true
	r.result.Undo = nil // An earlier try may have had no plan.
	return proposal.Plan, nil
}

// Trace returns the part of a release's plan that one changed value brings about.
func (r *Run) Trace(id release.ID, value diff.Path) (*plan.Release, error) {
	r.mu.Lock()
	proposal := r.proposal
	r.mu.Unlock()
	return proposal.Trace(id, value)
}

// Save writes the last plan, secrets and all, to a file that only the user can read.
func (r *Run) Save(ctx context.Context, path string) error {
	c := r.engine.cluster
	identity, err := c.Identity(ctx)
	if err != nil {
		return err
	}
	file := planfile.File{Cluster: identity, Driver: c.Driver, Secrets: c.Secrets.Export()}
	file.Plan, file.Work = r.proposal.Plan, r.proposal.Work
	return file.Write(path)
}

// Apply carries out the approved releases of the last plan. If one is blocked or stale at the
// start, it writes nothing. Cancelling ctx starts nothing new and ends the waiting; what
// was begun is recorded as failed.
func (r *Run) Apply(ctx context.Context, approval plan.Approval, progress func(plan.Event)) {
	earlier := r.Result()
	note := func(outcome plan.Outcome) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.undoing {
			r.result.Undo = &plan.Undo{Plan: r.proposal.Plan, Outcome: outcome}
		} else {
			r.result = earlier.WithRound(outcome)
		}
		r.result.Interrupted = ctx.Err() != nil
	}
	r.engine.unfinished.Delete(r)
	var ledger plan.Ledger // It lets Result tell the truth about a run that is abandoned.
	outcome, wrote := r.engine.apply(ctx, r.proposal, approval, &r.commands, func(event plan.Event) {
		ledger.Note(event)
		note(ledger.Outcome())
		progress(event)
	})
	if !r.undoing {
		r.rounds = append(r.rounds, wrote)
	}
	note(outcome)
	if r.Next() == plan.NextRound { // Its releases may need what was prepared.
		r.engine.unfinished.Store(r, nil)
	} else {
		r.cleanUp(ctx, progress)
	}
}

// Result returns what has become of the run so far. It may be called at any time.
func (r *Run) Result() plan.Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.result
}

// Next returns what follows the last Apply, or a later round that has no plan.
func (r *Run) Next() plan.Step { return r.Result().Next(r.options.RevertOnFailure) }
