package testcluster

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// runPod takes a pod one step further. A word in its first image decides its
// fate: "missing" is never pulled, "crash" exits with an error, and "hang" runs
// and never becomes ready or ends.
func (n *node) runPod(ctx context.Context, pod *corev1.Pod) error {
	pods := n.client.CoreV1().Pods(pod.Namespace)
	switch {
	case pod.DeletionTimestamp != nil:
		return pods.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID}})
	case pod.Spec.NodeName == "":
		return pods.Bind(ctx, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
			Target:     corev1.ObjectReference{Kind: "Node", Name: nodeName},
		}, metav1.CreateOptions{})
	case len(pod.Status.ContainerStatuses) > 0, time.Since(pod.CreationTimestamp.Time) < n.podStartup:
		return nil
	}
	pod = pod.DeepCopy()
	start(pod)
	_, err := pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

func start(pod *corev1.Pod) {
	now := metav1.Now()
	image, runsOnce := pod.Spec.Containers[0].Image, pod.Spec.RestartPolicy != corev1.RestartPolicyAlways
	crashed := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error", FinishedAt: now}}
	container := corev1.ContainerStatus{State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}}}
	waiting := func(reason, message string) corev1.ContainerState {
		return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
	}

	pod.Status.Phase, pod.Status.StartTime = corev1.PodRunning, &now
	switch {
	case strings.Contains(image, "missing"):
		pod.Status.Phase, container.State = corev1.PodPending, waiting("ImagePullBackOff", fmt.Sprintf("Back-off pulling image %q", image))
	case strings.Contains(image, "crash") && runsOnce:
		pod.Status.Phase, container.State = corev1.PodFailed, crashed
	case strings.Contains(image, "crash"):
		container.State, container.LastTerminationState, container.RestartCount = waiting("CrashLoopBackOff", "back-off restarting failed container"), crashed, 3
	case strings.Contains(image, "hang"):
	case runsOnce:
		pod.Status.Phase = corev1.PodSucceeded
		container.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", FinishedAt: now}}
	default:
		container.Ready = true
	}

	for _, spec := range pod.Spec.Containers {
		container.Name, container.Image = spec.Name, spec.Image
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, container)
	}
	ready := corev1.ConditionFalse
	if container.Ready {
		ready = corev1.ConditionTrue
	}
	pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: corev1.PodReady, Status: ready, LastTransitionTime: now})
}
