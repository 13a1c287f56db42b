package plan

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Requirement is an object without which a pod is not made, or does not start.
type Requirement struct {
	release.Ref
	// Keys are those that a Secret or a ConfigMap must have.
	Keys []string
}

// requirements collects those of one workload, each object once.
type requirements struct {
	namespace string
	list      []Requirement
}

// Requirements returns what the object's pods and its new claims require.
func (o *ObjectFacts) Requirements() []Requirement {
	r := requirements{namespace: o.Namespace}
	if o.Is("", claimKind) && o.Live == nil {
		if claim, valid := decode[corev1.PersistentVolumeClaim](o.Desired); valid {
			r.addClaim(claim)
		}
	}
	if pod := o.Pod(); pod != nil {
		r.addPod(&pod.Spec)
	}
	if o.PodDryRun != nil {
		for _, dryRun := range o.PodDryRun.Claims {
			r.addClaim(&dryRun.Claims[0])
		}
	}
	return slices.DeleteFunc(r.list, func(need Requirement) bool {
		own := func(claim corev1.PersistentVolumeClaim) bool { return need.Name == o.claimName(claim, 0) }
		return inEveryNamespace(need.Ref) || need.Is("", claimKind) && slices.ContainsFunc(o.claimTemplates(), own)
	})
}

// inEveryNamespace reports whether the platform puts the object there.
func inEveryNamespace(ref release.Ref) bool {
	return ref.Kind == "ServiceAccount" && ref.Name == "default" ||
		ref.Kind == "ConfigMap" && (ref.Name == "kube-root-ca.crt" || ref.Name == "openshift-service-ca.crt")
}

// ServiceAccountName returns the name of the account that a pod runs as.
func ServiceAccountName(pod *corev1.PodSpec) string {
	return cmp.Or(pod.ServiceAccountName, pod.DeprecatedServiceAccount, "default")
}

// The kinds of class that a pod or a claim may name.
var (
	PriorityClass = release.Ref{APIVersion: "scheduling.k8s.io/v1", Kind: "PriorityClass"}
	RuntimeClass  = release.Ref{APIVersion: "node.k8s.io/v1", Kind: "RuntimeClass"}
	StorageClass  = release.Ref{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass"}
)

func (r *requirements) addClass(class release.Ref, name *string) {
	if name != nil && *name != "" {
		class.Name = *name
		r.addRef(class, nil)
	}
}

func (r *requirements) add(kind, name string, optional *bool, keys ...string) {
	if name != "" && (optional == nil || !*optional) {
		r.addRef(release.Ref{APIVersion: "v1", Kind: kind, Namespace: r.namespace, Name: name}, keys)
	}
}

func (r *requirements) addRef(ref release.Ref, keys []string) {
	i := slices.IndexFunc(r.list, func(need Requirement) bool { return need.Ref == ref })
	if i < 0 {
		i, r.list = len(r.list), append(r.list, Requirement{Ref: ref})
	}
	r.list[i].Keys = sets.List(sets.New(r.list[i].Keys...).Insert(keys...))
}

func (r *requirements) addClaim(claim *corev1.PersistentVolumeClaim) {
	if claim.Spec.VolumeName == "" {
		r.addClass(StorageClass, claim.Spec.StorageClassName)
	}
}

// addPod leaves out imagePullSecrets: the kubelet pulls without one that is missing.
func (r *requirements) addPod(pod *corev1.PodSpec) {
	r.add("ServiceAccount", ServiceAccountName(pod), nil)
	r.addClass(PriorityClass, &pod.PriorityClassName)
	r.addClass(RuntimeClass, pod.RuntimeClassName)
	mounted := sets.New[string]()
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		r.addEnvironment(container)
		for _, mount := range container.VolumeMounts {
			mounted.Insert(mount.Name)
		}
	}
	for _, volume := range pod.Volumes {
		// The scheduler waits for every claim, but the kubelet skips a volume that nothing mounts.
		if claim := volume.PersistentVolumeClaim; claim != nil {
			r.add(claimKind, claim.ClaimName, nil)
		} else if mounted.Has(volume.Name) {
			r.addVolume(volume)
		}
	}
}

func (r *requirements) addEnvironment(container corev1.Container) {
	for _, source := range container.EnvFrom {
		if ref := source.SecretRef; ref != nil {
			r.add("Secret", ref.Name, ref.Optional)
		}
		if ref := source.ConfigMapRef; ref != nil {
			r.add("ConfigMap", ref.Name, ref.Optional)
		}
	}
	for _, variable := range container.Env {
		source := cmp.Or(variable.ValueFrom, &corev1.EnvVarSource{})
		if ref := source.SecretKeyRef; ref != nil {
			r.add("Secret", ref.Name, ref.Optional, ref.Key)
		}
		if ref := source.ConfigMapKeyRef; ref != nil {
			r.add("ConfigMap", ref.Name, ref.Optional, ref.Key)
		}
	}
}

func (r *requirements) addVolume(volume corev1.Volume) {
	switch {
	case volume.Secret != nil:
		r.add("Secret", volume.Secret.SecretName, volume.Secret.Optional, keysOf(volume.Secret.Items)...)
	case volume.ConfigMap != nil:
		r.add("ConfigMap", volume.ConfigMap.Name, volume.ConfigMap.Optional, keysOf(volume.ConfigMap.Items)...)
	case volume.CSI != nil && volume.CSI.NodePublishSecretRef != nil:
		r.add("Secret", volume.CSI.NodePublishSecretRef.Name, nil)
	case volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil:
		r.addClass(StorageClass, volume.Ephemeral.VolumeClaimTemplate.Spec.StorageClassName)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if secret := source.Secret; secret != nil {
				r.add("Secret", secret.Name, secret.Optional, keysOf(secret.Items)...)
			}
			if configMap := source.ConfigMap; configMap != nil {
				r.add("ConfigMap", configMap.Name, configMap.Optional, keysOf(configMap.Items)...)
			}
		}
	}
}

func keysOf(items []corev1.KeyToPath) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = item.Key
	}
	return keys
}
