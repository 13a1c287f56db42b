package plan

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"
	helpers "k8s.io/component-helpers/resource"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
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

// freed returns the negative part of a growth, and taken the positive part.
func (u usage) freed() usage { return u.withSign(-1) }
func (u usage) taken() usage { return u.withSign(+1) }

func (u usage) withSign(sign int) usage {
	part := maps.Clone(u)
	maps.DeleteFunc(part, func(_ corev1.ResourceName, amount resource.Quantity) bool { return amount.Sign() != sign })
	return part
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
	pod = pod.DeepCopy()
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			containers[i].Resources.Requests = requestsOf(containers[i])
		}
	}
	var options helpers.PodResourcesOptions
	u := computeUsage(helpers.PodRequests(pod, options), helpers.PodLimits(pod, options))
	u.count(corev1.ResourcePods, 1)
	u.count("count/pods", 1)
	return u
}

// requestsOf returns a container's requests with the server's defaults, which are its limits.
func requestsOf(container corev1.Container) corev1.ResourceList {
	return firstOf(container.Resources.Requests, container.Resources.Limits)
}

func computeUsage(requests, limits corev1.ResourceList) usage {
	u := usage{}
	for name, amount := range requests {
		u[name], u["requests."+name] = amount, amount
	}
	for name, amount := range limits {
		u["limits."+name] = amount
	}
	return u
}

// recordGrowth returns how much more the release's records use in a namespace.
func (f *Facts) recordGrowth(namespace string) usage {
	u := usage{}
	if f.Namespace == namespace {
		u.addTimes(f.Record.Added, objectUsage(release.Ref{APIVersion: "v1", Kind: f.Record.Kind}, map[string]any{}))
	}
	return u
}

// ownGrowth returns how much more the object itself uses once it is written.
func (e entry) ownGrowth() usage {
	u := objectUsage(e.Ref, e.outcome())
	for _, predecessor := range []map[string]any{e.Live, e.Terminating, e.Displaced} {
		u.addTimes(-1, objectUsage(e.Ref, predecessor))
	}
	return u
}

// lastingGrowth is ownGrowth once the plan is applied.
func (e entry) lastingGrowth() usage {
	u := e.ownGrowth()
	if !e.stays() {
		u.addTimes(-1, objectUsage(e.Ref, e.outcome()))
	}
	return u
}

// stays reports whether the object is still there once the plan is applied, as a hook need not be.
func (o *ObjectFacts) stays() bool {
	_, expires := diff.Fields("spec", "ttlSecondsAfterFinished").In(o.Desired)
	return o.Role != RoleHook || o.Lingers && !expires
}

// passingPod returns what one pod of a Job or a hook uses while it runs.
func (s Schedule) passingPod(e entry) usage {
	if e.PodDryRun == nil || !e.startsPods() || e.Displaced != nil && e.keepsPodsRunning() ||
		e.Role != RoleHook && !e.Is("batch", "Job") {
		return nil
	}
	return podUsage(s.admittedPod(e)).taken()
}

// podGrowth returns how much more the pods and claims of a workload use once it has rolled out.
func (s Schedule) podGrowth(e entry) usage {
	u := usage{}
	if !e.countable() || e.Is("", "Pod") && e.written() && !e.startsPods() {
		return u
	}
	pod, count := e.Pod(), wantedPods(e.outcome())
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
	if e.PodDryRun != nil {
		pod = s.admittedPod(e)
		for _, dryRun := range e.PodDryRun.Claims {
			u.addTimes(len(dryRun.Claims), claimUsage(&dryRun.Claims[0]))
		}
	}
	if pod != nil {
		u.addTimes(count, podUsage(pod))
	}
	return u
}

// countable reports whether it is known what the object's pods use, now and for good.
func (o *ObjectFacts) countable() bool {
	return o.Role != RoleHook && (o.keepsPodsRunning() || o.Is("", "Pod")) && (o.Live == nil || o.Running != nil)
}
