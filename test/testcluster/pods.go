package testcluster

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// runPod takes a pod one step further. A word in its first image decides its
// fate: "missing" is never pulled, "INVALID" is no image's name, "crash" exits with
// an error, and "hang" runs and never becomes ready or ends.
func (n *node) runPod(ctx context.Context, pod *corev1.Pod) error {
	pods := n.client.CoreV1().Pods(pod.Namespace)
	switch {
	case pod.DeletionTimestamp != nil:
		return pods.Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)),
			Preconditions:      &metav1.Preconditions{UID: &pod.UID},
		})
	case pod.Spec.NodeName == "":
		return n.schedule(ctx, pod)
	case len(pod.Status.ContainerStatuses) > 0 && !awaitsSecret(pod),
		time.Since(pod.CreationTimestamp.Time) < n.podStartup:
		return nil
	}
	missing := n.missingSecret(ctx, pod)
	if missing != "" && awaitsSecret(pod) {
		return nil
	}
	pod = pod.DeepCopy()
	start(pod, missing)
	_, err := pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

// schedule binds a pod, unless it asks for another node or has an unbound claim.
func (n *node) schedule(ctx context.Context, pod *corev1.Pod) error {
	pods := n.client.CoreV1().Pods(pod.Namespace)
	var obstacle string
	if !labels.SelectorFromSet(pod.Spec.NodeSelector).Matches(labels.Set(nodeLabels)) {
		obstacle = "the node does not match the pod's node selector"
	}
	for _, volume := range pod.Spec.Volumes {
		if source := volume.PersistentVolumeClaim; source != nil {
			claims := n.client.CoreV1().PersistentVolumeClaims(pod.Namespace)
			claim, err := claims.Get(ctx, source.ClaimName, metav1.GetOptions{})
			if err != nil || claim.Spec.StorageClassName != nil && *claim.Spec.StorageClassName == "missing" {
				obstacle = "the pod has an unbound PersistentVolumeClaim, " + source.ClaimName
			} else if n.awaitsConsumer(ctx, claim) {
				metav1.SetMetaDataAnnotation(&claim.ObjectMeta, selectedNode, nodeName)
				if _, err := claims.Update(ctx, claim, metav1.UpdateOptions{}); err != nil {
					return err
				}
			}
		}
	}
	if obstacle == "" {
		return pods.Bind(ctx, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
			Target:     corev1.ObjectReference{Kind: "Node", Name: nodeName},
		}, metav1.CreateOptions{})
	}
	if len(pod.Status.Conditions) > 0 {
		return nil
	}
	pod = pod.DeepCopy()
	pod.Status.Conditions = []corev1.PodCondition{{
		Type:    corev1.PodScheduled,
		Status:  corev1.ConditionFalse,
		Reason:  corev1.PodReasonUnschedulable,
		Message: "0/1 nodes are available: " + obstacle,
	}}
	_, err := pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

const configError = "CreateContainerConfigError"

func awaitsSecret(pod *corev1.Pod) bool {
	statuses := pod.Status.ContainerStatuses
	return len(statuses) > 0 && statuses[0].State.Waiting != nil && statuses[0].State.Waiting.Reason == configError
}

// missingSecret returns a Secret that the first container's envFrom needs and lacks.
func (n *node) missingSecret(ctx context.Context, pod *corev1.Pod) string {
	for _, source := range pod.Spec.Containers[0].EnvFrom {
		if ref := source.SecretRef; ref != nil && (ref.Optional == nil || !*ref.Optional) {
			if _, err := n.client.CoreV1().Secrets(pod.Namespace).Get(ctx, ref.Name, metav1.GetOptions{}); err != nil {
				return ref.Name
			}
		}
	}
	return ""
}

func start(pod *corev1.Pod, missingSecret string) {
	now := metav1.Now()
	image := pod.Spec.Containers[0].Image
	runsOnce := pod.Spec.RestartPolicy != corev1.RestartPolicyAlways
	crashed := corev1.ContainerState{
		Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", FinishedAt: now},
	}
	container := corev1.ContainerStatus{
		State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}},
	}
	waiting := func(reason, message string) corev1.ContainerState {
		return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
	}

	pod.Status.Phase = corev1.PodRunning
	pod.Status.StartTime = &now
	pod.Status.ContainerStatuses = nil
	switch {
	case missingSecret != "":
		pod.Status.Phase = corev1.PodPending
		container.State = waiting(configError, fmt.Sprintf("secret %q not found", missingSecret))
	case strings.Contains(image, "INVALID"):
		pod.Status.Phase = corev1.PodPending
		container.State = waiting("InvalidImageName", fmt.Sprintf("cannot parse image name %q", image))
	case strings.Contains(image, "missing"):
		pod.Status.Phase = corev1.PodPending
		container.State = waiting("ImagePullBackOff", fmt.Sprintf("Back-off pulling image %q", image))
	case strings.Contains(image, "crash") && runsOnce:
		pod.Status.Phase = corev1.PodFailed
		container.State = crashed
	case strings.Contains(image, "crash"):
		container.State = waiting("CrashLoopBackOff", "back-off restarting failed container")
		container.LastTerminationState = crashed
		container.RestartCount = 3
	case strings.Contains(image, "hang"):
	case runsOnce:
		pod.Status.Phase = corev1.PodSucceeded
		container.State = corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", FinishedAt: now},
		}
	default:
		container.Ready = true
	}

	for _, spec := range pod.Spec.Containers {
		container.Name = spec.Name
		container.Image = spec.Image
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, container)
	}
	ready := corev1.ConditionFalse
	if container.Ready {
		ready = corev1.ConditionTrue
	}
	pod.Status.Conditions = []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionTrue},
		{Type: corev1.PodReady, Status: ready, LastTransitionTime: now},
	}
}
