package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	leases "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

const (
	// leaseDuration is how long a holder may be silent before it counts as dead.
	// It gives up by itself a little earlier.
	leaseDuration = 10 * time.Second
	renewEvery    = time.Second
	giveUpAfter   = leaseDuration - 2*renewEvery
	// maxClockSkew is how far we trust another machine's clock. Within that, a
	// holder is only dead once we have seen it stay silent.
	maxClockSkew = 5 * time.Minute

	runAnnotation       = "kubectl-release/run"
	revisionsAnnotation = "kubectl-release/revisions"
)

// ErrLeaseLost is why work under a lease is cancelled.
var ErrLeaseLost = errors.New("its lease could not be renewed, so another run may take over")

// A HeldError reports that another run is at work on the release.
type HeldError struct{ Holder string }

func (e *HeldError) Error() string { return "another run is applying it: " + e.Holder }

func (c *Client) leases(id release.ID) (leases.LeaseInterface, string) {
	return c.Typed.CoordinationV1().Leases(id.Namespace), release.LeasePrefix + id.Name
}

// A Lease is our hold on a release.
type Lease struct {
	// Run identifies it.
	Run string

	client leases.LeaseInterface
	object *coordinationv1.Lease
}

// NewLease prepares a lease for the writing of a revision.
func (c *Client) NewLease(id release.ID, revision int) *Lease {
	client, name := c.leases(id)
	run := rand.String(12)
	return &Lease{Run: run, client: client, object: &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Annotations: map[string]string{runAnnotation: run, revisionsAnnotation: revisionOf(revision, run)},
		},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity:       new(holderIdentity()),
			LeaseDurationSeconds: new(int32(leaseDuration / time.Second)),
		},
	}}
}

// Inherit makes the lease answer for a dead run's revision too, so that the proof
// of that death outlasts a recovery that is itself cut short.
func (l *Lease) Inherit(revision int, run string) {
	l.object.Annotations[revisionsAnnotation] += " " + revisionOf(revision, run)
}

func holderIdentity() string {
	name := "someone"
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	host, _ := os.Hostname() // The rest still tells.
	return fmt.Sprintf("%s@%s, process %d", name, host, os.Getpid())
}

// Acquire takes a lease, or returns a HeldError. knownDead is the Version of a
// holder that was already found dead. It may be repeated after a transient error.
func (c *Client) Acquire(ctx context.Context, id release.ID, l *Lease, knownDead string) error {
	l.object.ResourceVersion = ""
	l.object.Spec.RenewTime = new(metav1.NowMicro())
	// A lease that we could take but not renew would have us pass for dead.
	_, getErr := l.client.Get(ctx, l.object.Name, metav1.GetOptions{})
	_, updateErr := l.client.Update(ctx, l.object, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
	for _, err := range []error{getErr, updateErr} {
		if apierrors.IsForbidden(err) {
			return err
		}
	}
	_, createErr := l.client.Create(ctx, l.object, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(createErr) {
		return createErr
	}
	holder, err := c.Holder(ctx, id)
	switch {
	case err != nil:
		return err
	case holder == nil:
		return &HeldError{"one that has just ended"}
	case holder.run == l.Run: // An earlier try arrived.
		return nil
	case holder.Version != knownDead:
		if dead, err := c.IsDead(ctx, id, holder); err != nil {
			return err
		} else if !dead {
			return &HeldError{holder.Name}
		}
	}
	l.object.ResourceVersion = holder.Version
	l.object.Spec.RenewTime = new(metav1.NowMicro())
	_, err = l.client.Update(ctx, l.object, metav1.UpdateOptions{}) // After a conflict, the next try sees who won.
	return err
}

// Keep renews the lease until stop is called. If that fails for too long, it calls
// lost.
func (l *Lease) Keep(lost func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for renewed := time.Now(); time.Since(renewed) < giveUpAfter; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(renewEvery):
			}
			// A lease goes with its namespace, which an uninstall may delete.
			if sent, err := time.Now(), l.ifHeld(l.renew); err == nil || apierrors.IsNotFound(err) {
				renewed = sent
			}
		}
		lost(ErrLeaseLost)
	}()
	return func() {
		cancel()
		<-stopped
	}
}

// Release gives the lease up, if it is ours.
func (l *Lease) Release() {
	if Transient(l.ifHeld(l.delete)) {
		_ = l.ifHeld(l.delete) // One that stays only delays the next run.
	}
}

func (l *Lease) ifHeld(write func(context.Context, *coordinationv1.Lease) error) error {
	ctx, cancel := context.WithTimeout(unqueued(context.Background()), 3*renewEvery)
	defer cancel()
	current, err := l.client.Get(ctx, l.object.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if current.Annotations[runAnnotation] != l.Run {
		return ErrLeaseLost
	}
	return write(ctx, current)
}

func (l *Lease) renew(ctx context.Context, current *coordinationv1.Lease) error {
	current.Spec.RenewTime = new(metav1.NowMicro())
	_, err := l.client.Update(ctx, current, metav1.UpdateOptions{})
	return err
}

func (l *Lease) delete(ctx context.Context, current *coordinationv1.Lease) error {
	return l.client.Delete(ctx, current.Name, *metav1.NewRVDeletionPrecondition(current.ResourceVersion))
}
