package cluster

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// selectedNode is the scheduler's mark on a claim whose first consumer has come.
const selectedNode = "volume.kubernetes.io/selected-node"

// Bound awaits that a claim has its volume, unless it gets none before a pod uses it.
// The wait for that pod's workload then includes the claim.
func (c *Client) Bound(ctx context.Context) Judge {
	return func(claim map[string]any) Verdict {
		unused := release.Text(claim, "status", "phase") == string(corev1.ClaimPending) && !release.Terminating(claim) &&
			release.Text(claim, "spec", "volumeName") == "" && release.Text(claim, "metadata", "annotations", selectedNode) == ""
		if unused && c.bindsLate(ctx, claim) {
			return Verdict{Done: true, Message: "waits for its first consumer"}
		}
		return ready(claim)
	}
}

// bindsLate asks the claim's class, or its events for a user who may not read classes.
func (c *Client) bindsLate(ctx context.Context, claim map[string]any) bool {
	const late = storagev1.VolumeBindingWaitForFirstConsumer
	ctx, cancel := c.WithTimeout(ctx, contactTimeout, context.DeadlineExceeded)
	defer cancel()
	name := cmp.Or(
		release.Text(claim, "metadata", "annotations", corev1.BetaStorageClassAnnotation),
		release.Text(claim, "spec", "storageClassName"),
	)
	class, err := c.Get(ctx, release.Ref{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass", Name: name})
	if !apierrors.IsForbidden(err) {
		return class["volumeBindingMode"] == string(late)
	}
	about := metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(release.UID(claim))}
	events, err := c.Typed.CoreV1().Events(release.RefOf(claim).Namespace).List(ctx, about)
	return err == nil && slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return e.Reason == string(late) })
}
