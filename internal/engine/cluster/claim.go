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
	bindsLate := c.lateBinding(ctx)
	return func(claim map[string]any) Verdict {
		unused := release.Text(claim, "status", "phase") == string(corev1.ClaimPending) && !release.Terminating(claim) &&
			release.Text(claim, "spec", "volumeName") == "" && release.Text(claim, "metadata", "annotations", selectedNode) == ""
		if unused && bindsLate(claim) {
			return Verdict{Done: true, Message: "waits for its first consumer"}
		}
		return ready(claim)
	}
}

// lateBinding returns a test of whether one claim binds with its first consumer. It asks the
// claim's class, which cannot change its mode, or its events for a user who may not read classes.
func (c *Client) lateBinding(ctx context.Context) func(claim map[string]any) bool {
	const late = string(storagev1.VolumeBindingWaitForFirstConsumer)
	var class map[string]any
	var forbidden bool
	return func(claim map[string]any) bool {
		ctx, cancel := c.WithTimeout(ctx, contactTimeout, context.DeadlineExceeded)
		defer cancel()
		if class == nil && !forbidden { // It may be yet to come.
			var err error
			class, err = c.Get(ctx, classOf(claim))
			forbidden = apierrors.IsForbidden(err)
		}
		if !forbidden {
			return class["volumeBindingMode"] == late
		}
		about := metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(release.UID(claim))}
		events, err := c.Typed.CoreV1().Events(release.RefOf(claim).Namespace).List(ctx, about)
		return err == nil && slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return e.Reason == late })
	}
}

func classOf(claim map[string]any) release.Ref {
	name := cmp.Or(
		release.Text(claim, "metadata", "annotations", corev1.BetaStorageClassAnnotation),
		release.Text(claim, "spec", "storageClassName"),
	)
	return release.Ref{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass", Name: name}
}
