package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Apply carries out the approved releases: each after those it needs, removals
// in reverse. If one is blocked or stale at the start, it writes nothing.
// Cancelling ctx starts nothing new and ends the waiting; what was begun is
// recorded as failed. progress is called by one goroutine at a time.
func (p *Proposal) Apply(ctx context.Context, approval plan.Approval, progress func(plan.Event)) plan.Outcome {
	r := &run{Proposal: p, approval: approval, progress: serialized(progress)}
	for _, j := range p.jobs {
		if j.Action != plan.None && slices.Contains(approval.Releases, j.ID) {
			j.losesData, j.peers = p.plan.Release(j.ID).LosesData(), approval.Releases
			r.chosen = append(r.chosen, j)
		}
	}
	r.outcome = make(plan.Outcome, len(r.chosen))
	if r.refuse(ctx) {
		return r.outcome
	}
	tasks := make([]task, len(r.chosen))
	for i, j := range r.chosen {
		after := r.predecessors(j)
		tasks[i] = task{id: j.ID, after: after, size: j.size(), run: func() { r.end(j, r.apply(ctx, j, after)) }}
	}
	<-runInOrder(tasks, p.engine.config.Concurrency)
	return r.outcome
}

// A run is one application of a proposal.
type run struct {
	*Proposal
	approval plan.Approval
	progress func(plan.Event)
	chosen   []*job
	// outcome has an entry for each of chosen, which only its own task writes.
	outcome plan.Outcome
}

func (r *run) end(j *job, event plan.Event) {
	event.ID, event.Action = j.ID, j.Action
	r.outcome[slices.Index(r.chosen, j)] = event
	r.progress(event)
}

// refuse ends the run before its first write if any release must not go on.
func (r *run) refuse(ctx context.Context) (refused bool) {
	errs := make([]error, len(r.chosen))
	var checking sync.WaitGroup
	for i, j := range r.chosen {
		checking.Go(func() { errs[i] = guarded(func() error { return r.check(ctx, j) }) })
	}
	checking.Wait()
	if errors.Join(errs...) == nil {
		errs = r.checkLosses(ctx)
	}
	if errors.Join(errs...) == nil {
		return false
	}
	for i, j := range r.chosen {
		event := plan.Event{Stage: plan.Skipped, Message: "nothing was applied"}
		if errs[i] != nil {
			event = r.failure(ctx, errs[i])
		}
		r.end(j, event)
	}
	return true
}

func (r *run) check(ctx context.Context, j *job) error {
	planned := r.plan.Release(j.ID)
	switch obstacle := planned.Obstacle(); {
	case obstacle != nil:
		return &refusal{"blocked: " + obstacle.Message}
	case planned.Blocked && !r.approval.DataLoss:
		return &refusal{"blocked: it would lose data"}
	case j.Action == plan.Deferred:
		return nil
	}
	e, err := r.engine.as(j.ServiceAccount, j.Namespace)
	if err != nil {
		return err
	}
	return e.nameRival(ctx, j.ID, e.checkFresh(ctx, j, r.pending(j)))
}

// pending reports whether releases that j needs are still to be applied in this run.
func (r *run) pending(j *job) bool { return len(r.predecessors(j)) > 0 }

// predecessors returns the chosen releases that must end before j starts.
func (r *run) predecessors(j *job) []release.ID {
	var ids []release.ID
	for _, other := range r.chosen {
		earlier, later := other, j
		if r.dependantsFirst(j) {
			earlier, later = j, other
		}
		if r.dependantsFirst(j) == r.dependantsFirst(other) && slices.Contains(r.plan.Release(later.ID).Needs, earlier.ID) {
			ids = append(ids, other.ID)
		}
	}
	return ids
}

// dependantsFirst reports whether a job comes after those that need its release.
// An undo turns the order round, unless it brings back what was uninstalled.
func (r *run) dependantsFirst(j *job) bool {
	return j.Action == plan.Uninstall || r.reverse && j.Head.Status != plan.StatusUninstalled
}

func (r *run) apply(ctx context.Context, j *job, after []release.ID) plan.Event {
	if ctx.Err() != nil {
		return plan.Event{Stage: plan.Skipped, Message: "the run was interrupted"}
	}
	for i, other := range r.chosen {
		if !slices.Contains(after, other.ID) || r.reverse { // An undo takes back all that it can.
			continue
		}
		if stage := r.outcome[i].Stage; stage != plan.Applied && stage != plan.Postponed {
			return plan.Event{Stage: plan.Skipped, Message: "it waits for " + other.ID.String() + ", which was not applied"}
		}
	}
	if j.Action == plan.Deferred {
		return plan.Event{Stage: plan.Postponed}
	}

	start := time.Now()
	r.progress(plan.Event{Stage: plan.Started, ID: j.ID, Action: j.Action})
	e, err := r.engine.as(j.ServiceAccount, j.Namespace)
	if err != nil {
		return r.failure(ctx, err)
	}
	event := plan.Event{Stage: plan.Applied}
	if err = guarded(func() error { return e.execute(ctx, j, r.progress) }); err != nil {
		event = r.failure(ctx, err)
	} else if j.Action.MakesRevision() {
		event.Notes = e.config.Secrets.Text(j.Draft.Info.Notes)
	}
	if left := r.plan.Release(j.ID).NotUndone(); len(left) > 0 && event.Stage == plan.Applied {
		event.Message = strings.Join(left, "\n")
	}
	event.Revision, event.Status = e.recorded(ctx, j.ID)
	// What a rival wrote is not ours to take back. If the store cannot be read, the
	// undo will see whether the planned revision is there.
	unknown := event.Status == statusUnknown
	ours := event.Stage != plan.Refused && event.Revision <= j.Head.Revision+1
	j.wrote = ours && (unknown || event.Revision != j.Head.Revision || j.Action == plan.Uninstall && event.Status != j.Head.Status)
	if event.Stage == plan.Failed && j.Atomic && j.wrote {
		event.Message += "\n" + r.undoAtomically(ctx, j)
		event.Revision, event.Status = e.recorded(ctx, j.ID)
	}
	event.Elapsed = time.Since(start)
	return event
}

func (r *run) failure(ctx context.Context, err error) plan.Event {
	event := plan.Event{Stage: plan.Failed, Message: r.engine.config.Secrets.Name(err.Error())}
	if _, refused := errors.AsType[*refusal](err); refused || errors.Is(err, helm.ErrOvertaken) {
		event.Stage = plan.Refused
	} else if ctx.Err() != nil {
		event.Stage = plan.Interrupted
	}
	return event
}

const statusUnknown = "unknown"

// recorded returns what the store says of a release, whatever Helm reported.
func (e *Engine) recorded(ctx context.Context, id release.ID) (revision int, status string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	var head helm.Entry
	if cluster.Retry(ctx, func() (err error) {
		head, err = e.store.Head(ctx, id)
		return err
	}) != nil {
		return 0, statusUnknown
	}
	return head.Revision, cmp.Or(head.Status, statusNotInstalled)
}
