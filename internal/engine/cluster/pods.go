package cluster

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Pods returns the pods of a live workload, or the object itself if it is a pod.
// Those that are being deleted are left out.
func (c *Client) Pods(ctx context.Context, ref release.Ref, object map[string]any) ([]corev1.Pod, error) {
	converter := runtime.DefaultUnstructuredConverter
	if ref.Is("", "Pod") && object != nil {
		pods := make([]corev1.Pod, 1)
		return pods, converter.FromUnstructured(object, &pods[0])
	}
	fields, _, _ := unstructured.NestedMap(object, "spec", "selector")
	var selector metav1.LabelSelector
	if len(fields) == 0 || ref.Group() != "apps" && !ref.Is("batch", "Job") {
		return nil, nil
	}
	if err := converter.FromUnstructured(fields, &selector); err != nil {
		return nil, err
	}
	options := metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(&selector)}
	list, err := c.Typed.CoreV1().Pods(ref.Namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil }), nil
}
