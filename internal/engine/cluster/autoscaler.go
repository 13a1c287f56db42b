package cluster

import (
	"context"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// HasAutoscaler reports whether a HorizontalPodAutoscaler that the user may see
// targets the workload.
func (c *Client) HasAutoscaler(ctx context.Context, workload release.Ref) (bool, error) {
	list, err := c.Typed.AutoscalingV1().HorizontalPodAutoscalers(workload.Namespace).List(ctx, metav1.ListOptions{})
	if apierrors.IsForbidden(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(list.Items, func(hpa autoscalingv1.HorizontalPodAutoscaler) bool {
		return hpa.Spec.ScaleTargetRef.Kind == workload.Kind && hpa.Spec.ScaleTargetRef.Name == workload.Name
	}), nil
}
