package cluster

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A rollout is a workload's count of its pods.
type rollout struct{ wanted, present, updated, ready, available int64 }

func rolloutOf(object map[string]any) (_ rollout, isWorkload bool) {
	switch ref := release.RefOf(object); {
	case ref.Is("apps", "Deployment", "StatefulSet"):
		return rollout{
			wanted:    number(object, "spec", "replicas"),
			present:   number(object, "status", "replicas"),
			updated:   number(object, "status", "updatedReplicas"),
			ready:     number(object, "status", "readyReplicas"),
			available: number(object, "status", "availableReplicas"),
		}, true
	case ref.Is("apps", "ReplicaSet"):
		return rollout{
			wanted:    number(object, "spec", "replicas"),
			present:   number(object, "status", "replicas"),
			updated:   number(object, "status", "replicas"),
			ready:     number(object, "status", "readyReplicas"),
			available: number(object, "status", "availableReplicas"),
		}, true
	case ref.Is("apps", "DaemonSet"):
		return rollout{
			wanted:    number(object, "status", "desiredNumberScheduled"),
			present:   number(object, "status", "currentNumberScheduled"),
			updated:   number(object, "status", "updatedNumberScheduled"),
			ready:     number(object, "status", "numberReady"),
			available: number(object, "status", "numberAvailable"),
		}, true
	default:
		return rollout{}, false
	}
}

// podCount formats a workload's progress as "2/3 ready".
func podCount(object map[string]any, done bool) string {
	r, isWorkload := rolloutOf(object)
	if !isWorkload {
		return ""
	}
	if !Observed(object).Done {
		r.ready = 0
	} else if !done {
		r.ready = max(0, r.ready-(r.present-r.updated)) // Old pods do not count.
		if r.ready >= r.wanted {
			return fmt.Sprintf("%d/%d ready, finishing the rollout", r.wanted, r.wanted)
		}
	}
	return fmt.Sprintf("%d/%d ready", min(r.ready, r.wanted), r.wanted)
}

func updatesOnDelete(workload map[string]any) bool {
	return release.Text(workload, "spec", "updateStrategy", "type") == "OnDelete"
}

func partition(workload map[string]any) int64 {
	return number(workload, "spec", "updateStrategy", "rollingUpdate", "partition")
}

// keepsOldPods reports whether a workload's controller leaves pods of an earlier revision
// in place. One with a partition that grows also makes such pods, and those are not old.
func keepsOldPods(before, now map[string]any) bool {
	grows := number(now, "spec", "replicas") > number(before, "status", "replicas")
	return release.RefOf(now).Is("apps", "StatefulSet", "DaemonSet") &&
		(updatesOnDelete(now) || partition(now) > 0 && !grows)
}

// partialRollout awaits that a workload which keeps old pods has all its pods, and that
// the new ones are ready.
func (c *Client) partialRollout(ctx context.Context, workload map[string]any) Verdict {
	if observed := Observed(workload); !observed.Done {
		return observed
	}
	r, _ := rolloutOf(workload)
	var due int64
	if !updatesOnDelete(workload) {
		due = r.wanted - partition(workload)
	}
	done := r.present == r.wanted && r.updated >= due && r.available >= r.updated
	if done {
		// The counts do not say which pods are the ready ones, but must do for a user who may not look.
		pods, err := c.ownPods(ctx, workload)
		unready := func(pod corev1.Pod) bool { return !isOutdated(&pod, workload) && !isReady(&pod) }
		done = apierrors.IsForbidden(err) || int64(len(pods)) >= r.wanted && !slices.ContainsFunc(pods, unready)
	}
	message := fmt.Sprintf("%d/%d ready, %d updated", min(r.ready, r.wanted), r.wanted, r.updated)
	return Verdict{Done: done, Message: message}
}

// Restarted adds to a judge that the workloads of a release, whose pods were just deleted, have
// as many ready again. Their status may still count the old pods, and does not show that it lags.
func (c *Client) Restarted(ctx context.Context, id release.ID, judge Judge) Judge {
	return func(object map[string]any) Verdict {
		verdict := judge(object)
		r, isWorkload := rolloutOf(object)
		if owner, _ := release.Owner(object); verdict.Failed || !isWorkload || owner != id {
			return verdict
		}
		pods, err := c.ownPods(ctx, object)
		ready := int64(len(slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !isReady(&pod) })))
		due := min(r.wanted, r.present) // A paused Deployment may have none.
		if !apierrors.IsForbidden(err) && ready < due && (verdict.Done || ready < r.ready) {
			verdict.Done, verdict.Message = false, fmt.Sprintf("%d/%d ready", ready, r.wanted)
		}
		return verdict
	}
}

// ownPods returns a workload's pods, without others that its selector matches.
func (c *Client) ownPods(ctx context.Context, workload map[string]any) ([]corev1.Pod, error) {
	ctx, cancel := c.WithTimeout(ctx, contactTimeout, context.DeadlineExceeded)
	defer cancel()
	pods, err := c.Pods(ctx, release.RefOf(workload), workload)
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !c.owns(ctx, workload, &pod) }), err
}

// owns is belongsTo that also sees through a Deployment's ReplicaSets. Those that it made
// are named NAME-HASH, and need not be read.
func (c *Client) owns(ctx context.Context, workload map[string]any, pod *corev1.Pod) bool {
	ref, owner := release.RefOf(workload), metav1.GetControllerOfNoCopy(pod)
	if ref.Kind != "Deployment" || owner == nil || owner.Kind != "ReplicaSet" {
		return belongsTo(pod, workload)
	}
	if owner.Name == ref.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] {
		return true
	}
	set, err := c.Typed.AppsV1().ReplicaSets(pod.Namespace).Get(ctx, owner.Name, metav1.GetOptions{})
	return err == nil && belongsTo(set, workload)
}

func belongsTo(object metav1.Object, workload map[string]any) bool {
	owner := metav1.GetControllerOfNoCopy(object)
	return owner != nil && owner.UID == release.UID(workload)
}

// isOutdated reports whether a StatefulSet or a DaemonSet made a pod from an earlier template.
func isOutdated(pod *corev1.Pod, workload map[string]any) bool {
	switch workload["kind"] {
	case "StatefulSet":
		return pod.Labels[appsv1.ControllerRevisionHashLabelKey] != release.Text(workload, "status", "updateRevision")
	case "DaemonSet":
		generation := release.Text(workload, "metadata", "annotations", appsv1.DeprecatedTemplateGeneration)
		return pod.Labels["pod-template-generation"] != generation
	default:
		return false
	}
}

func isReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// holdsUp reports whether a StatefulSet waits for a pod that it is to replace. It replaces
// none, not even that one, until all are ready.
func holdsUp(pod *corev1.Pod, workload map[string]any) bool {
	ordered := release.Text(workload, "spec", "podManagementPolicy") == string(appsv1.OrderedReadyPodManagement)
	if !ordered || updatesOnDelete(workload) || !Observed(workload).Done || !belongsTo(pod, workload) {
		return false
	}
	ordinal, _ := strconv.ParseInt(pod.Name[strings.LastIndex(pod.Name, "-")+1:], 10, 64)
	due := ordinal-number(workload, "spec", "ordinals", "start") >= partition(workload)
	return due && isOutdated(pod, workload) && !isReady(pod)
}
