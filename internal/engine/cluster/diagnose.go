package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

const (
	maxEvents   = 5
	maxLogLines = 15
)

// A Diagnosis says why an object is not ready, as far as the user may see.
type Diagnosis struct {
	// Reason is one line, or empty if nothing is known to be wrong.
	Reason string
	// Hopeless says that it cannot heal by itself.
	Hopeless bool
	// Events are the latest warnings about the object and its pods.
	Events []string

	// crashed is the container whose log tells more.
	crashed *crash
}

type crash struct {
	pod       *corev1.Pod
	container string
	restarted bool
}

// Diagnose looks into an object that is not ready. Events before since are ignored.
func (c *Client) Diagnose(ctx context.Context, ref release.Ref, object map[string]any, since time.Time) Diagnosis {
	var d Diagnosis
	subjects := []string{string(release.UID(object))}
	pods, _ := c.Pods(ctx, ref, object) // What cannot be read explains nothing.
	slices.SortFunc(pods, func(a, b corev1.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	for _, pod := range pods {
		if holdsUp(&pod, object) {
			return Diagnosis{Hopeless: diagnosePod(&pod).Hopeless, Reason: fmt.Sprintf(
				"pod %[1]s is of an earlier revision, and is not replaced while it is not ready: "+
					"run kubectl delete pod %[1]s -n %[2]s", pod.Name, pod.Namespace)}
		}
		if !runsImagesOf(&pod, object) || updatesOnDelete(object) && isOutdated(&pod, object) {
			continue // It belongs to an earlier revision.
		}
		subjects = append(subjects, string(pod.UID))
		if d.Reason == "" {
			d = diagnosePod(&pod)
		}
	}
	if failure := condition(object, "ReplicaFailure"); d.Reason == "" && holds(failure) {
		d.Reason = detail(failure)
	}
	d.Events = c.warnings(ctx, ref, subjects, since)
	if d.Reason == "" && len(d.Events) > 0 {
		d.Reason = d.Events[len(d.Events)-1]
	}
	return d
}

// runsImagesOf allows for webhooks that add containers or put a mirror in front
// of an image.
func runsImagesOf(pod *corev1.Pod, workload map[string]any) bool {
	template, _ := diff.Fields("spec", "template", "spec").In(workload)
	containers := slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)
	all := true
	diff.Walk(nil, template, func(path diff.Path, scalar any) {
		if image, ok := scalar.(string); ok && len(path) == 3 && path.LastField() == "image" {
			all = all && slices.ContainsFunc(containers, func(c corev1.Container) bool {
				return strings.HasSuffix(c.Image, image)
			})
		}
	})
	return all
}

func diagnosePod(pod *corev1.Pod) Diagnosis {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			return Diagnosis{Reason: fmt.Sprintf("pod %s cannot be scheduled: %s", pod.Name, c.Message)}
		}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		subject := fmt.Sprintf("container %s of pod %s", container.Name, pod.Name)
		waiting := container.State.Waiting
		ended := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
		switch {
		case container.Ready:
		case ended != nil && ended.ExitCode != 0 && (waiting == nil || waiting.Reason == "CrashLoopBackOff"):
			reason := fmt.Sprintf("%s exited with code %d (%s)", subject, ended.ExitCode, ended.Reason)
			if waiting != nil {
				reason += " and is in " + waiting.Reason
			}
			restarted := container.State.Terminated == nil
			return Diagnosis{Reason: reason, crashed: &crash{pod, container.Name, restarted}}
		case waiting != nil && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing":
			return Diagnosis{
				Reason:   fmt.Sprintf("%s: %s: %s", subject, waiting.Reason, waiting.Message),
				Hopeless: waiting.Reason == "InvalidImageName",
			}
		}
	}
	return Diagnosis{}
}

func (c *Client) warnings(ctx context.Context, ref release.Ref, subjects []string, since time.Time) []string {
	// A claim's reasons for waiting are ordinary events, and are soon no longer repeated.
	options := metav1.ListOptions{FieldSelector: "type=Warning"}
	if ref.Is("", "PersistentVolumeClaim") {
		options.FieldSelector = "involvedObject.name=" + ref.Name
		since = time.Time{}
	}
	list, err := c.Typed.CoreV1().Events(cmp.Or(ref.Namespace, metav1.NamespaceDefault)).List(ctx, options)
	if err != nil {
		return nil
	}
	last := func(e corev1.Event) time.Time {
		if e.Series != nil {
			return e.Series.LastObservedTime.Time
		}
		return cmp.Or(e.LastTimestamp.Time, e.EventTime.Time)
	}
	slices.SortStableFunc(list.Items, func(a, b corev1.Event) int { return last(a).Compare(last(b)) })
	var lines []string
	for _, event := range list.Items {
		about := event.InvolvedObject
		// A Deployment names its ReplicaSets NAME-HASH.
		owner := about.Name[:max(strings.LastIndex(about.Name, "-"), 0)]
		relevant := slices.Contains(subjects, string(about.UID)) ||
			ref.Kind == "Deployment" && about.Kind == "ReplicaSet" && owner == ref.Name
		line := fmt.Sprintf("%s %s: %s: %s", about.Kind, about.Name, event.Reason, strings.TrimSpace(event.Message))
		if relevant && last(event).After(since) && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines[max(len(lines)-maxEvents, 0):]
}

// CrashLog returns a title and the last lines of the container that crashed, if any.
func (c *Client) CrashLog(ctx context.Context, d Diagnosis) (title, text string) {
	if d.crashed == nil {
		return "", ""
	}
	text, err := c.Log(ctx, d.crashed.pod, d.crashed.container, d.crashed.restarted, maxLogLines)
	title = fmt.Sprintf("The log of container %s of pod %s", d.crashed.container, d.crashed.pod.Name)
	if err != nil {
		return title + " cannot be read:", err.Error()
	}
	return title + " ends with:", text
}
