package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Holder is a run that has the lease of a release.
type Holder struct {
	// Name is its user, machine and process.
	Name string
	// Version is the lease's resource version, which moves while the holder lives.
	Version string

	run       string
	revisions []string
	renewed   time.Time
}

// AnswersFor reports whether the holder is the only one who may be at work on a
// revision that was written under a run's lease.
func (h *Holder) AnswersFor(revision int, run string) bool {
	return slices.Contains(h.revisions, revisionOf(revision, run))
}

// Overdue reports whether the holder has missed its renewals, if its clock is as ours. IsDead makes sure.
func (h *Holder) Overdue() bool { return time.Since(h.renewed) > leaseDuration }

func revisionOf(revision int, run string) string { return fmt.Sprintf("%d/%s", revision, run) }

// Holder returns who has a release's lease: nil for nobody, or if we may not know.
func (c *Client) Holder(ctx context.Context, id release.ID) (*Holder, error) {
	client, name := c.leases(id)
	lease, err := client.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	holder := &Holder{
		Version:   lease.ResourceVersion,
		run:       lease.Annotations[runAnnotation],
		revisions: strings.Fields(lease.Annotations[revisionsAnnotation]),
	}
	if lease.Spec.HolderIdentity != nil && lease.Spec.RenewTime != nil {
		holder.Name = *lease.Spec.HolderIdentity
		holder.renewed = lease.Spec.RenewTime.Time
	}
	return holder, nil
}

// IsDead watches a holder until it gives a sign of life, or has been silent for
// longer than it may be.
func (c *Client) IsDead(ctx context.Context, id release.ID, holder *Holder) (bool, error) {
	if time.Since(holder.renewed) > maxClockSkew {
		return true, nil
	}
	for start := time.Now(); time.Since(start) < leaseDuration; {
		select {
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-time.After(renewEvery / 4):
		}
		if now, err := c.Holder(ctx, id); err != nil || now == nil || now.Version != holder.Version {
			return false, err
		}
	}
	return true, nil
}
