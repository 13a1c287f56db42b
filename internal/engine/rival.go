package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// observeHolder finds out who left the newest revision pending, and whether that
// run is dead. Only a run that took a lease for this very revision can be proven so.
func (p *planner) observeHolder(ctx context.Context) error {
	head := p.history.Head()
	if !p.facts.Head.Pending() {
		return nil
	}
	holder, err := p.cluster.Holder(ctx, head.ID)
	if err != nil || holder == nil || !holder.AnswersFor(head.Revision, head.Run) {
		return err
	}
	p.facts.Head.Holder = holder.Name
	p.facts.Head.HolderDead, err = p.cluster.IsDead(ctx, head.ID, holder)
	if p.facts.Head.HolderDead {
		p.deadLease = holder.Version
	}
	return err
}

// takeLease takes the release's lease, or does without if the user may not. The
// returned context ends if the lease is lost.
func (x *executor) takeLease() (held context.Context, release func(), err error) {
	j := x.job
	lease := x.cluster.NewLease(j.ID, j.Head.Revision+1)
	if j.DeadLease != "" {
		lease.Inherit(j.Head.Revision, j.Head.Run)
	}
	acquire := func() error { return x.cluster.Acquire(x.ctx, j.ID, lease, j.DeadLease) }
	if err = x.retryWrite(acquire); apierrors.IsNotFound(err) { // The namespace is still to be made.
		if err := x.checkFreshOnce(); err != nil {
			return nil, nil, err
		}
		if err := x.writeAll(j.namespaceSteps()); err != nil {
			return nil, nil, err
		}
		err = x.retryWrite(acquire)
	}
	if rival, taken := errors.AsType[*cluster.HeldError](err); taken {
		return nil, nil, &refusal{rival.Error()}
	}
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) { // By RBAC, a quota or a policy.
		return x.ctx, func() {}, nil
	}
	if err != nil {
		x.giveUp(lease) // The request may have arrived.
		return nil, nil, fmt.Errorf("cannot take the release's lease: %w", err)
	}
	x.run = lease.Run
	held, lose := context.WithCancelCause(x.ctx)
	stop := lease.Keep(lose)
	return held, func() {
		stop()
		x.giveUp(lease)
		lose(nil)
	}, nil
}

// giveUp leaves the lease behind if the release may be pending: its silence is
// what lets the next run recover unasked.
func (x *executor) giveUp(lease *cluster.Lease) {
	if _, status := x.recorded(x.ctx, x.job.ID); status != statusUnknown && !(&plan.Head{Status: status}).Pending() {
		lease.Release()
	}
}

func (j *job) namespaceSteps() []*step {
	var steps []*step
	for _, s := range j.Prerequisites {
		if s.Is("", "Namespace") {
			steps = append(steps, s)
		}
	}
	return steps
}

// nameRival adds to a refusal who is at work on the release, if anyone is.
func (e *Engine) nameRival(ctx context.Context, id release.ID, err error) error {
	if _, refused := errors.AsType[*refusal](err); !refused {
		return err
	}
	if holder, _ := e.cluster.Holder(ctx, id); holder != nil {
		if dead, _ := e.cluster.IsDead(ctx, id, holder); !dead {
			return fmt.Errorf("%w, and %w", &cluster.HeldError{Holder: holder.Name}, err)
		}
	}
	return err
}

// forgiveRival drops the refusal of an object that appeared between its read and
// its dry run, if another run has begun a revision meanwhile. The chart is not at
// fault then: the plan is stale, and applying it says so and names that run.
func (p *planner) forgiveRival(ctx context.Context) error {
	for _, o := range p.objects() {
		if o.Trial.Refusal == nil || o.Trial.Refusal.Reason != "AlreadyExists" {
			continue
		}
		head, err := p.store.Head(ctx, p.facts.ID)
		if err != nil || head == p.history.Head() {
			return err
		}
		o.Trial = plan.Trial{Skipped: "another run is applying the release"}
	}
	return nil
}
