package plan

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// checkNewLimits judges a workload's pod by the LimitRanges and the quotas that the plan writes
// first, of which its dry run knew nothing.
func (b *builder) checkNewLimits(workload entry) {
	written := without(b.schedule.changedObjects(workload.Namespace), func(e entry) bool {
		return !e.Is("", "LimitRange", "ResourceQuota") || !e.written() || !b.schedule.inTime(e, workload)
	})
	// A LimitRange supplies defaults, and the pod has those of the live ones only if it was admitted.
	hasDefaults := workload.PodDryRun.Result.Refusal == nil || workload.PodDryRun.Result.Refusal.NoNamespace()
	hasDefaults = hasDefaults && !slices.ContainsFunc(written, func(e entry) bool { return e.Is("", "LimitRange") })
	for _, e := range written {
		var how string
		if e.Is("", "LimitRange") {
			limits, _ := decode[corev1.LimitRange](e.outcome())
			how = outOfRange(workload.Pod(), limits)
		} else if hasDefaults {
			quota, _ := decode[corev1.ResourceQuota](e.outcome())
			how = unspecified(workload.PodDryRun.Pod, quota)
		}
		if how != "" {
			b.report(Warning, CodePodRefused, workload.ObjectFacts,
				"Once this plan has written %s, the server will refuse %s: %s. Change one of them.",
				e.Ref, workload.podName(), how)
		}
	}
}

// outOfRange says which request or limit of a container is out of a LimitRange's bounds, or returns "".
func outOfRange(pod *corev1.Pod, limits *corev1.LimitRange) string {
	for _, bounds := range limits.Spec.Limits {
		if bounds.Type != corev1.LimitTypeContainer {
			continue
		}
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			for _, amounts := range []corev1.ResourceList{container.Resources.Limits, container.Resources.Requests} {
				if how := outOfBounds(amounts, bounds); how != "" {
					return "container " + container.Name + " has " + how
				}
			}
		}
	}
	return ""
}

func outOfBounds(amounts corev1.ResourceList, bounds corev1.LimitRangeItem) string {
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		amount := amounts[name]
		if most, bounded := bounds.Max[name]; bounded && amount.Cmp(most) > 0 {
			return fmt.Sprintf("%s of %s, and the maximum is %s", &amount, name, &most)
		}
		if least, bounded := bounds.Min[name]; bounded && amount.Cmp(least) < 0 {
			return fmt.Sprintf("%s of %s, and the minimum is %s", &amount, name, &least)
		}
	}
	return ""
}

// mandatory are the resources that each container must specify if a quota limits them.
var mandatory = []corev1.ResourceName{
	corev1.ResourceCPU, corev1.ResourceRequestsCPU, corev1.ResourceLimitsCPU,
	corev1.ResourceMemory, corev1.ResourceRequestsMemory, corev1.ResourceLimitsMemory,
}

// unspecified says which container lacks an amount that a quota must count, or returns "".
func unspecified(pod *corev1.Pod, quota *corev1.ResourceQuota) string {
	if isScoped(*quota) || pod.Spec.Resources != nil {
		return ""
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		used := computeUsage(requestsOf(container), container.Resources.Limits)
		for _, name := range mandatory {
			_, limited := quota.Spec.Hard[name]
			if _, specified := used[name]; limited && !specified {
				return fmt.Sprintf("container %s must specify %s", container.Name, name)
			}
		}
	}
	return ""
}
