package apply

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

const (
	// hookLogLines bounds what is shown of a container, and hookLogTimeout the reading of all.
	hookLogLines   = 2000
	hookLogTimeout = 30 * time.Second
)

// ShowHookLog implements helm.Executor. As in Helm, a log that cannot be read fails nothing.
func (x *executor) ShowHookLog(hook release.Document) {
	ref, err := x.locateHook(hook)
	if err != nil || x.skipsHook(ref) || !release.RunsProgram(ref.Kind) {
		return
	}
	x.readLogs(ref, func(succeeded bool, title, text string) {
		if succeeded || !x.testing { // A failed test's is part of its error.
			x.reportLog(ref, succeeded, "the "+title, text)
		}
	})
}

// readLogs visits the log of each container of a hook, or the reason why it cannot be read.
func (x *executor) readLogs(hook release.Ref, visit func(succeeded bool, title, text string)) {
	if x.ctx.Err() != nil {
		return
	}
	ctx, cancel := x.cluster.WithTimeout(x.ctx, hookLogTimeout, errTimedOut)
	defer cancel()
	var pods []corev1.Pod
	live, err := get(ctx, x.cluster, hook)
	if err == nil {
		pods, err = x.cluster.Pods(ctx, hook, live)
	}
	succeeded := cluster.Finished(live).Done
	if err != nil {
		visit(succeeded, "log cannot be read:", err.Error())
	}
	slices.SortStableFunc(pods, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	for _, pod := range pods {
		for _, container := range startedContainers(pod, succeeded) {
			title := fmt.Sprintf("log of container %s of pod %s", container, pod.Name)
			if text, err := x.cluster.Log(ctx, &pod, container, false, hookLogLines); err != nil {
				visit(succeeded, title+" cannot be read:", err.Error())
			} else if text != "" {
				visit(succeeded, title+":", text)
			}
		}
	}
}

// startedContainers names the containers of a pod that have a log. As in Helm, that of an
// init container is of no interest if the hook has succeeded.
func startedContainers(pod corev1.Pod, succeeded bool) []string {
	statuses := pod.Status.ContainerStatuses
	if !succeeded {
		statuses = slices.Concat(pod.Status.InitContainerStatuses, statuses)
	}
	var names []string
	for _, status := range statuses {
		if status.State.Waiting == nil || status.RestartCount > 0 {
			names = append(names, status.Name)
		}
	}
	return names
}
