package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/user"
	"sync/atomic"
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

	cluster *Client
	client  leases.LeaseInterface
	object  *coordinationv1.Lease
	// renewed is when the last renewal that arrived was sent.
	renewed atomic.Pointer[time.Time]
	// ended is closed once it is no longer renewed.
	ended chan struct{}
}

// NewLease prepares a lease for the writing of a revision.
func (c *Client) NewLease(id release.ID, revision int) *Lease {
	client, name := c.leases(id)
	run := rand.String(12)
	return &Lease{Run: run, cluster: c, client: client, ended: make(chan struct{}), object: &coordinationv1.Lease{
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

// Keep renews the lease until stop is called. It calls lost if another run has taken
// it, or if renewing fails for too long. A login is no failure, however long it takes.
func (l *Lease) Keep(lost func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	l.renewed.Store(&l.object.Spec.RenewTime.Time)
	go func() {
		defer close(l.ended)
		if err := l.renewUntilDone(ctx); err != nil {
			lost(err)
		}
	}()
	return func() {
		cancel()
		<-l.ended
	}
}

func (l *Lease) renewUntilDone(ctx context.Context) error {
	for held := l.cluster.clock.now(); l.cluster.clock.now().Sub(held) < giveUpAfter; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(renewEvery):
		}
		sent := l.cluster.clock.now()
		switch err := l.ifHeld(l.renew); {
		case err == nil:
			held = sent
		case errors.Is(err, ErrLeaseLost):
			return err
		case apierrors.IsNotFound(err) && l.silence() >= leaseDuration: // Another run may have come and gone.
			return ErrLeaseLost
		case apierrors.IsNotFound(err): // A lease goes with its namespace, which an uninstall may delete.
			held = sent
			l.renewed.Store(new(time.Now()))
		}
	}
	return ErrLeaseLost
}

// silence is how long other runs have seen no sign of life.
func (l *Lease) silence() time.Duration { return time.Since(*l.renewed.Load()) }

// fence holds back a write while another run may have taken the lease, as after a
// long login, and refuses it once the lease is lost.
func (l *Lease) fence(request *http.Request, next http.RoundTripper) (*http.Response, error) {
	for request.Method != http.MethodGet && l.silence() >= giveUpAfter {
		select {
		case <-l.ended:
			return nil, ErrLeaseLost
		case <-request.Context().Done():
			return nil, request.Context().Err()
		case <-time.After(renewEvery / 10):
		}
	}
	return next.RoundTrip(request)
}

// Release gives the lease up, if it is ours.
func (l *Lease) Release() {
	if Transient(l.ifHeld(l.delete)) {
		_ = l.ifHeld(l.delete) // One that stays only delays the next run.
	}
}

func (l *Lease) ifHeld(write func(context.Context, *coordinationv1.Lease) error) error {
	ctx, cancel := l.cluster.WithTimeout(unqueued(context.Background()), 3*renewEvery, context.DeadlineExceeded)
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
	if err == nil {
		l.renewed.Store(&current.Spec.RenewTime.Time)
	}
	return err
}

func (l *Lease) delete(ctx context.Context, current *coordinationv1.Lease) error {
	return l.client.Delete(ctx, current.Name, *metav1.NewRVDeletionPrecondition(current.ResourceVersion))
}
