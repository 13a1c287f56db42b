package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	helpers "k8s.io/component-helpers/resource"
)

// newLimits returns the objects of a kind that the plan writes in time for a workload or a claim.
func (s Schedule) newLimits(user entry, kind string) []entry {
	return without(s.changedObjects(user.Namespace), func(e entry) bool {
		return !e.Is("", kind) || !e.written() || !s.inTime(e, user)
	})
}

// limitRange returns those of a LimitRange's items that are about one type of thing.
func (e entry) limitRange(about corev1.LimitType) []corev1.LimitRangeItem {
	limits, _ := decode[corev1.LimitRange](e.outcome())
	return without(limits.Spec.Limits, func(item corev1.LimitRangeItem) bool { return item.Type != about })
}

// admittedPod returns a workload's tried pod, with the defaults of the LimitRanges that it will meet.
func (s Schedule) admittedPod(workload entry) *corev1.Pod {
	var items []corev1.LimitRangeItem
	for _, e := range s.newLimits(workload, "LimitRange") {
		items = append(items, e.limitRange(corev1.LimitTypeContainer)...)
	}
	if len(items) == 0 {
		return workload.PodDryRun.Pod
	}
	pod := workload.Pod() // Without the defaults of today.
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i, c := range containers {
			requests, limits := requestsOf(c), c.Resources.Limits
			for _, item := range items {
				limits = firstOf(limits, item.Default, item.Max)
				requests = firstOf(requests, item.DefaultRequest, item.Default, item.Max, item.Min)
			}
			containers[i].Resources.Requests, containers[i].Resources.Limits = requests, limits
		}
	}
	return pod
}

// firstOf takes the amount of each resource from the first list that has it.
func firstOf(lists ...corev1.ResourceList) corev1.ResourceList {
	merged := corev1.ResourceList{}
	for _, list := range slices.Backward(lists) {
		maps.Copy(merged, list)
	}
	return merged
}

// checkNewLimits judges a workload's pod by the LimitRanges and the quotas that the plan writes
// first, of which its dry run knew nothing.
func (b *builder) checkNewLimits(workload entry) {
	ranges, pod := b.schedule.newLimits(workload, "LimitRange"), b.schedule.admittedPod(workload)
	for _, e := range ranges {
		b.reportLimit(e, workload, workload.podName(), e.outOfRange(pod))
	}
	for _, dryRun := range workload.PodDryRun.Claims {
		b.checkNewClaimLimits(workload, "claim "+dryRun.Claims[0].Name+" of "+workload.String(), &dryRun.Claims[0])
	}
	// The pod has the defaults of the live LimitRanges only if it was admitted, and none is written.
	if refusal := workload.PodDryRun.Result.Refusal; len(ranges) > 0 || refusal != nil && !refusal.NoNamespace() {
		return
	}
	for _, e := range b.schedule.newLimits(workload, "ResourceQuota") {
		quota, _ := decode[corev1.ResourceQuota](e.outcome())
		b.reportLimit(e, workload, workload.podName(), unspecified(pod, quota))
	}
}

func (b *builder) checkNewClaimLimits(user entry, subject string, claim *corev1.PersistentVolumeClaim) {
	for _, e := range b.schedule.newLimits(user, "LimitRange") {
		for _, bounds := range e.limitRange(corev1.LimitTypePersistentVolumeClaim) {
			b.reportLimit(e, user, subject, outOfBounds("it", bounds, claim.Spec.Resources.Requests, nil))
		}
	}
}

// reportLimit warns of what a new limit will refuse, unless how is "".
func (b *builder) reportLimit(limit, user entry, subject, how string) {
	if how != "" {
		b.report(Warning, CodePodRefused, user.ObjectFacts,
			"Once this plan has written %s, the server will refuse %s: %s. Change one of them.", limit.Ref, subject, how)
	}
}

// outOfRange says which amount of a pod or of its containers a LimitRange refuses, or returns "".
func (e entry) outOfRange(pod *corev1.Pod) (how string) {
	for _, bounds := range e.limitRange(corev1.LimitTypeContainer) {
		for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			how = cmp.Or(how, outOfBounds("container "+c.Name, bounds, c.Resources.Requests, c.Resources.Limits))
		}
	}
	options := helpers.PodResourcesOptions{ExcludeOverhead: true}
	for _, bounds := range e.limitRange(corev1.LimitTypePod) {
		how = cmp.Or(how, outOfBounds("it", bounds, helpers.PodRequests(pod, options), helpers.PodLimits(pod, options)))
	}
	return how
}

func outOfBounds(subject string, bounds corev1.LimitRangeItem, requests, limits corev1.ResourceList) string {
	for _, amounts := range []corev1.ResourceList{limits, requests} {
		for _, name := range slices.Sorted(maps.Keys(amounts)) {
			amount := amounts[name]
			if most, bounded := bounds.Max[name]; bounded && amount.Cmp(most) > 0 {
				return fmt.Sprintf("%s has %s of %s, and the maximum is %s", subject, &amount, name, &most)
			}
			if least, bounded := bounds.Min[name]; bounded && amount.Cmp(least) < 0 {
				return fmt.Sprintf("%s has %s of %s, and the minimum is %s", subject, &amount, name, &least)
			}
			if limit, limited := limits[name]; limited && bounds.Type == corev1.LimitTypeContainer && amount.Cmp(limit) > 0 {
				return fmt.Sprintf("%s requests %s of %s, and gets a limit of %s", subject, &amount, name, &limit)
			}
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
