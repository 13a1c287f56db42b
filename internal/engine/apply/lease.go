package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// takeLease takes the release's lease, or does without if the user may not. From
// then on the executor's context ends if the lease is lost.
func (x *executor) takeLease() (giveUp func(), err error) {
	lease := x.cluster.NewLease(x.ID, x.Head.Revision+1)
	if x.DeadLease != "" {
		lease.Inherit(x.Head.Revision, x.Head.Run)
	}
	acquire := func() error { return x.cluster.Acquire(x.ctx, x.ID, lease, x.DeadLease) }
	if err = x.retry(acquire); apierrors.IsNotFound(err) { // The namespace is still to be made.
		if err := x.beginOnce(); err != nil {
			return nil, err
		}
		namespaces := slices.DeleteFunc(slices.Clone(x.Prerequisites), func(s *Step) bool { return !s.Is("", "Namespace") })
		if err := x.writeAll(namespaces); err != nil {
			return nil, err
		}
		err = x.retry(acquire)
	}
	if held, taken := errors.AsType[*cluster.HeldError](err); taken {
		return nil, Refusal(held.Error())
	}
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) { // By RBAC, a quota or a policy.
		return func() {}, nil
	}
	if err == nil {
		err = x.writeUnder(lease)
	}
	if err != nil {
		x.releaseLease(lease) // The request may have arrived.
		return nil, fmt.Errorf("cannot take the release's lease: %w", err)
	}
	held, lose := context.WithCancelCause(x.ctx)
	x.ctx, x.Run = held, lease.Run
	stop := lease.Keep(lose)
	return func() {
		stop()
		x.releaseLease(lease)
		lose(nil)
	}, nil
}

// writeUnder makes the executor's writes, records included, depend on a lease.
func (x *executor) writeUnder(lease *cluster.Lease) error {
	client, err := x.cluster.Under(lease)
	if err != nil {
		return err
	}
	x.cluster, err = x.cluster.Connected(client)
	return err
}

// releaseLease leaves the lease behind if the release may be pending: its silence is
// what lets the next run recover unasked.
func (x *executor) releaseLease(lease *cluster.Lease) {
	if _, status := x.Recorded(x.ctx, x.cluster); status != release.Unknown && !status.Pending() {
		lease.Release()
	}
}

// Recorded returns what the store says of the release, whatever Helm reported.
func (w *Work) Recorded(ctx context.Context, c *target.Cluster) (revision int, status release.Status) {
	ctx, cancel := c.WithTimeout(context.WithoutCancel(ctx), 5*time.Second, context.DeadlineExceeded)
	defer cancel()
	var head helm.Entry
	if cluster.Retry(ctx, func() (err error) {
		head, err = c.Store.Head(ctx, w.ID)
		return err
	}) != nil {
		return 0, release.Unknown
	}
	return head.Revision, cmp.Or(head.Status, release.NotInstalled)
}
