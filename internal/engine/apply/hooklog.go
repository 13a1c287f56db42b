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
	if err != nil || x.skipsHook(ref) || !release.RunsProgram(ref.Kind) || x.ctx.Err() != nil {
		return
	}
	ctx, cancel := x.cluster.WithTimeout(x.ctx, hookLogTimeout, errTimedOut)
	defer cancel()
	var pods []corev1.Pod
	live, err := get(ctx, x.cluster, ref)
	if err == nil {
		pods, err = x.cluster.Pods(ctx, ref, live)
	}
	succeeded := cluster.Finished(live).Done
	if err != nil {
		x.reportLog(ref, succeeded, "its log cannot be read:", err.Error())
	}
	slices.SortStableFunc(pods, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	for _, pod := range pods {
		for _, container := range pod.Spec.Containers {
			title := fmt.Sprintf("the log of container %s of pod %s", container.Name, pod.Name)
			if text, err := x.cluster.Log(ctx, &pod, container.Name, false, hookLogLines); err != nil {
				x.reportLog(ref, succeeded, title+" cannot be read:", err.Error())
			} else if text != "" {
				x.reportLog(ref, succeeded, title+":", text)
			}
		}
	}
}
