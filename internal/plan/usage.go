package plan

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A usage is what counts against a quota, under the quota's names. It may be negative.
type usage map[corev1.ResourceName]resource.Quantity

func (u usage) add(name corev1.ResourceName, amount resource.Quantity) {
	sum := u[name].DeepCopy()
	sum.Add(amount)
	u[name] = sum
}

func (u usage) count(name corev1.ResourceName, n int) {
	u.add(name, *resource.NewQuantity(int64(n), resource.DecimalSI))
}

func (u usage) addTimes(times int, other usage) {
	for name, amount := range other {
		amount = amount.DeepCopy()
		amount.Mul(int64(times))
		u.add(name, amount)
	}
}

// objectUsage returns what an object uses itself, without what its controller makes. It may be nil.
func objectUsage(ref release.Ref, object map[string]any) usage {
	u := usage{}
	if object == nil || ref.Is("", "Pod") { // A pod counts only until it ends.
		return u
	}
	if ref.Is("", claimKind) {
		claim, _ := decode[corev1.PersistentVolumeClaim](object)
		return claimUsage(claim)
	}
	plural, _ := meta.UnsafeGuessKindToResource(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind))
	u.count(corev1.ResourceName("count/"+plural.GroupResource().String()), 1)
	if ref.Is("", "ConfigMap", "Secret", "Service", "ReplicationController") {
		u.count(corev1.ResourceName(plural.Resource), 1)
	}
	if ref.Is("", "Service") {
		service, _ := decode[corev1.Service](object)
		balanced, allocates := service.Spec.Type == corev1.ServiceTypeLoadBalancer, service.Spec.AllocateLoadBalancerNodePorts
		if balanced {
			u.count(corev1.ResourceServicesLoadBalancers, 1)
		}
		if service.Spec.Type == corev1.ServiceTypeNodePort || balanced && (allocates == nil || *allocates) {
			u.count(corev1.ResourceServicesNodePorts, len(service.Spec.Ports))
		}
	}
	return u
}

func claimUsage(claim *corev1.PersistentVolumeClaim) usage {
	u := usage{}
	u.count("count/persistentvolumeclaims", 1)
	prefixes := []corev1.ResourceName{""}
	if class := claim.Spec.StorageClassName; class != nil {
		prefixes = append(prefixes, corev1.ResourceName(*class+".storageclass.storage.k8s.io/"))
	}
	for _, prefix := range prefixes {
		u.count(prefix+corev1.ResourcePersistentVolumeClaims, 1)
		u.add(prefix+corev1.ResourceRequestsStorage, *claim.Spec.Resources.Requests.Storage())
	}
	return u
}

func podUsage(pod *corev1.Pod) usage {
	u, sidecars, peak := usage{}, usage{}, usage{}
	for _, container := range pod.Spec.InitContainers {
		starting := containerUsage(container)
		starting.addTimes(1, sidecars)
		if container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways {
			sidecars = starting
		}
		peak.raiseTo(starting)
	}
	u.addTimes(1, sidecars)
	for _, container := range pod.Spec.Containers {
		u.addTimes(1, containerUsage(container))
	}
	u.raiseTo(peak)
	u.count(corev1.ResourcePods, 1)
	u.count("count/pods", 1)
	return u
}

func (u usage) raiseTo(other usage) {
	for name, amount := range other {
		if amount.Cmp(u[name]) > 0 {
			u[name] = amount
		}
	}
}

func containerUsage(container corev1.Container) usage {
	u := usage{}
	// A limit is also the request, unless there is one.
	for _, requests := range []corev1.ResourceList{container.Resources.Limits, container.Resources.Requests} {
		for name, amount := range requests {
			u[name], u["requests."+name] = amount, amount
		}
	}
	for name, amount := range container.Resources.Limits {
		u["limits."+name] = amount
	}
	return u
}

// ownGrowth returns how much more the object itself uses once the plan is applied.
func (e entry) ownGrowth() usage {
	u := objectUsage(e.Ref, e.outcome())
	u.addTimes(-1, objectUsage(e.Ref, e.Live))
	u.addTimes(-1, objectUsage(e.Ref, e.Terminating))
	return u
}

// madeGrowth returns how much more the pods and claims of a workload use once it has rolled out.
func (e entry) madeGrowth() usage {
	u := usage{}
	if !e.countable() {
		return u
	}
	pod, count := e.Pod(), podCount(e.outcome())
	if e.Running != nil {
		running := slices.DeleteFunc(slices.Clone(e.Running.Items), func(pod corev1.Pod) bool {
			return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		})
		for _, old := range running {
			u.addTimes(-1, podUsage(&old))
		}
		if e.Is("apps", "DaemonSet") {
			count = len(running)
		}
	}
	if e.Trial != nil {
		pod = e.Trial.Pod
		for _, trial := range e.Trial.Claims {
			u.addTimes(len(trial.Claims), claimUsage(&trial.Claims[0]))
		}
	}
	if pod != nil {
		u.addTimes(count, podUsage(pod))
	}
	return u
}

// countable reports whether it is known what the object's pods use, now and for good.
func (o *ObjectFacts) countable() bool {
	return o.KeepsPodsRunning() && (o.Live == nil || o.Running != nil)
}
