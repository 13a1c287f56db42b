package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/engine/apply"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A round is one application of a proposal.
type round struct {
	*Engine
	shown    *plan.Plan
	approval plan.Approval
	progress func(plan.Event)
	chosen   []*apply.Work
	commands *commands
	// hasPrepared says that a Prepare command has run.
	hasPrepared bool
	// user asks who applies, once.
	user func() string
	// outcome and wrote have an entry for each of chosen, which only its own task writes.
	outcome plan.Outcome
	wrote   []written
}

// written is work that has changed its release's history, and what it made.
type written struct {
	*apply.Work
	made plan.Footprint
}

// apply carries out each approved release after its predecessors.
func (e *Engine) apply(
	ctx context.Context, p *planner.Proposal, approval plan.Approval, c *commands, progress func(plan.Event),
) (plan.Outcome, []written) {
	r := &round{Engine: e, shown: p.Plan, approval: approval, commands: c, progress: serialized(progress)}
	r.user = sync.OnceValue(func() string {
		name, _ := e.cluster.User(ctx) // A server that will not tell stops no apply.
		return name
	})
	for _, w := range p.Work {
		if slices.Contains(approval.Releases, w.ID) {
			r.chosen = append(r.chosen, w)
		}
	}
	r.outcome, r.wrote = make(plan.Outcome, len(r.chosen)), make([]written, len(r.chosen))
	if r.refuse(ctx) {
		return r.outcome, nil
	}
	unprepared, tasks := r.prepare(ctx), make([]parallel.Task, len(r.chosen))
	for i, w := range r.chosen {
		run := func() { r.end(i, r.applyOne(ctx, i, unprepared[i])) }
		tasks[i] = parallel.Task{ID: w.ID, After: predecessors(w, r.chosen), Run: run}
		if w.Draft != nil {
			tasks[i].Size = len(w.Draft.Manifest)
		}
	}
	<-parallel.InOrder(tasks, e.concurrency)
	return r.outcome, slices.DeleteFunc(r.wrote, func(w written) bool { return w.Work == nil })
}

// predecessors returns the releases that must end before w starts: those that it needs, or
// for a removal those that need it.
func predecessors(w *apply.Work, all []*apply.Work) []release.ID {
	var ids []release.ID
	needs := sets.New(w.Needs...)
	for _, other := range all {
		precedes := needs.Has(other.ID)
		if dependantsFirst(w) {
			precedes = slices.Contains(other.Needs, w.ID)
		}
		if precedes && dependantsFirst(w) == dependantsFirst(other) {
			ids = append(ids, other.ID)
		}
	}
	return ids
}

// dependantsFirst reports whether work comes after the releases that need its own.
// An undo turns the order round, unless it brings back what was uninstalled.
func dependantsFirst(w *apply.Work) bool {
	return w.Action == plan.Uninstall || w.Consent.Undo != nil && w.Head.Status != release.Uninstalled
}

func (r *round) end(i int, event plan.Event) {
	event.ID, event.Action = r.chosen[i].ID, r.chosen[i].Action
	r.outcome[i] = event
	r.progress(event)
}

// refuse ends the round before its first write if any release must not go on.
func (r *round) refuse(ctx context.Context) (refused bool) {
	errs, writes := make([]error, len(r.chosen)), make([]target.Writes, len(r.chosen))
	var checking sync.WaitGroup
	for i, w := range r.chosen {
		checking.Go(func() {
			errs[i] = parallel.Guarded(func() (err error) {
				writes[i], err = r.check(ctx, w)
				return err
			})
		})
	}
	checking.Wait()
	if errors.Join(errs...) == nil {
		inventory, all, err := target.Survey(ctx, writes...)
		inventory.Predict(all)
		for i, w := range r.chosen {
			errs[i] = cmp.Or(err, w.CheckConsent(writes[i].Writes))
		}
	}
	if errors.Join(errs...) == nil {
		return false
	}
	for i, err := range errs {
		event := plan.Event{Stage: plan.Skipped, Message: "nothing was applied"}
		if err != nil {
			event = r.failure(ctx, err)
		}
		r.end(i, event)
	}
	return true
}

// check returns the writes of work that may destroy something, unless it is blocked or stale.
func (r *round) check(ctx context.Context, w *apply.Work) (target.Writes, error) {
	c, err := r.cluster.For(w.Spec)
	none := target.Writes{By: c}
	switch shown := r.shown.Release(w.ID); {
	case shown.Obstacle() != nil:
		return none, apply.Refusal("blocked: " + shown.Obstacle().Message)
	case shown.Blocked && !r.approval.DataLoss:
		return none, apply.Refusal("blocked: it would lose data")
	case err != nil, w.Action == plan.Deferred:
		return none, err
	}
	if err := w.Check(ctx, c, len(predecessors(w, r.chosen)) > 0); err != nil {
		return none, err
	}
	return w.Writes(ctx, c)
}

// applyOne applies a release, unless its Prepare commands have ended in an error.
func (r *round) applyOne(ctx context.Context, i int, unprepared error) plan.Event {
	w := *r.chosen[i]
	if unprepared != nil {
		return r.failure(ctx, unprepared)
	}
	if ctx.Err() != nil {
		return plan.Event{Stage: plan.Skipped, Message: "the run was interrupted"}
	}
	after := sets.New(predecessors(&w, r.chosen)...)
	for n, other := range r.chosen {
		if !after.Has(other.ID) || w.Consent.Undo != nil { // An undo takes back all that it can.
			continue
		}
		if stage := r.outcome[n].Stage; stage != plan.Applied && stage != plan.Postponed {
			return plan.Event{Stage: plan.Skipped, Message: "it waits for " + other.ID.String() + ", which was not applied"}
		}
	}
	if w.Action == plan.Deferred {
		return plan.Event{Stage: plan.Postponed}
	}

	start := time.Now()
	r.progress(plan.Event{Stage: plan.Started, ID: w.ID, Action: w.Action})
	c, err := r.cluster.For(w.Spec)
	if err != nil {
		return r.failure(ctx, err)
	}
	w.Consent.Begun, w.AfterPrepare = r.approval.Releases, r.hasPrepared
	if w.Action.MakesRevision() {
		w.AppliedBy = r.user()
	}
	done := written{Work: &w}
	event := plan.Event{Stage: plan.Applied, Message: strings.Join(r.shown.Release(w.ID).NotUndone(), "\n")}
	if err := parallel.Guarded(func() (err error) {
		done.made, err = w.Apply(ctx, c, &r.commands.Commander, r.progress)
		return err
	}); err != nil {
		event = r.failure(ctx, err)
	} else if w.Action.MakesRevision() && !w.HideNotes {
		event.Notes = c.Secrets.Text(w.Draft.Info.Notes)
	}
	event.Revision, event.Status = w.Recorded(ctx, c)

	stays := changedHistory(&w, event)
	if stays && event.Stage == plan.Failed && w.Atomic && (w.Action == plan.Install || w.Action == plan.Upgrade) {
		report, undone := r.undoAtomically(ctx, done)
		event.Message, stays = event.Message+"\n"+report, !undone
		event.Revision, event.Status = w.Recorded(ctx, c)
	}
	if stays {
		r.wrote[i] = done
	}
	event.Elapsed = time.Since(start)
	return event
}

// changedHistory reports whether work that ended so has left something to take back. What
// another run wrote is not ours to take. If the store cannot be read, the undo will see whether
// the planned revision is there.
func changedHistory(w *apply.Work, end plan.Event) bool {
	if end.Stage == plan.Refused || end.Revision > w.Head.Revision+1 {
		return false
	}
	return end.Status == release.Unknown || end.Revision != w.Head.Revision ||
		w.Action == plan.Uninstall && end.Status != w.Head.Status
}

func (r *round) failure(ctx context.Context, err error) plan.Event {
	event := plan.Event{Stage: plan.Failed, Message: r.cluster.Secrets.Name(err.Error())}
	if apply.Refused(err) {
		event.Stage = plan.Refused
	} else if ctx.Err() != nil {
		event.Stage = plan.Interrupted
	}
	return event
}
