package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/apply"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// commands is what the rounds of a run share of their releases' commands.
type commands struct {
	apply.Commander
	// prepared holds the work whose Prepare stage was reached, until it is cleaned up after.
	prepared []*apply.Work
}

// prepare runs the round's Prepare commands, and returns what each release's came to.
func (r *round) prepare(ctx context.Context) []error {
	errs := make([]error, len(r.chosen))
	for i, w := range r.chosen {
		if ctx.Err() == nil && len(w.Commands) > 0 {
			r.commands.prepared = append(r.commands.prepared, w)
			r.hasPrepared = r.hasPrepared || len(w.CommandsAt(release.Prepare)) > 0
			errs[i] = r.commands.RunAt(ctx, w, release.Prepare, r.progress)
		}
	}
	return errs
}

// cleanUp runs the Cleanup commands that are due, even after a failure or an interrupt. It returns
// the errors of each release.
func (c *commands) cleanUp(ctx context.Context, progress func(plan.Event)) map[release.ID]error {
	type cleanup struct {
		*apply.Work
		command release.Command
		turn    int
	}
	var due []cleanup
	for _, w := range c.prepared {
		for _, command := range w.CommandsAt(release.Cleanup) {
			due = append(due, cleanup{Work: w, command: command})
		}
	}
	c.prepared = nil
	errs := map[release.ID]error{}
	// One that is shared comes after the last release that has it.
	last := map[string]int{}
	for i, next := range due {
		last[apply.CommandID(next.command)] = i
	}
	for i := range due {
		due[i].turn = i
		if due[i].command.Shared {
			due[i].turn = last[apply.CommandID(due[i].command)]
		}
	}
	slices.SortStableFunc(due, func(a, b cleanup) int { return a.turn - b.turn })
	for _, next := range due {
		unstopped := ctx
		if ctx.Err() != nil {
			unstopped = context.WithoutCancel(ctx)
		}
		if err := c.Run(unstopped, next.Work, next.command, progress); err != nil {
			errs[next.ID] = errors.Join(errs[next.ID], err)
		}
	}
	return errs
}

// cleanUp ends the run's commands. A release whose own fail gets another final event.
func (r *Run) cleanUp(ctx context.Context, progress func(plan.Event)) {
	errs := r.commands.cleanUp(ctx, progress)
	outcome := slices.Clone(r.Result().Outcome)
	for i, event := range outcome {
		if err := errs[event.ID]; err != nil {
			outcome[i] = event.FailedBy(err)
			progress(outcome[i])
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result.Outcome = outcome
}

// CleanUp runs the Cleanup commands of the runs that were left between two rounds. It is called
// last of all.
func (e *Engine) CleanUp(ctx context.Context, progress func(plan.Event)) error {
	var errs []error
	e.unfinished.Range(func(key, _ any) bool {
		run := key.(*Run)
		e.unfinished.Delete(run)
		failed := run.commands.cleanUp(ctx, progress)
		for _, event := range run.Result().Outcome {
			if err := failed[event.ID]; err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", event.ID, err))
			}
		}
		return true
	})
	return errors.Join(errs...)
}
