package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// templatePath returns where a kind describes its pods. A Pod describes itself.
func templatePath(ref release.Ref) (_ diff.Path, makesPods bool) {
	switch {
	case ref.Is("apps", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"),
		ref.Is("", "ReplicationController"), ref.Is("batch", "Job"):
		return diff.Fields("spec", "template"), true
	case ref.Is("batch", "CronJob"):
		return diff.Fields("spec", "jobTemplate", "spec", "template"), true
	default:
		return nil, ref.Is("", "Pod")
	}
}

// MakesPods reports whether the object is a Pod, or has a template for some.
func (o *ObjectFacts) MakesPods() bool {
	_, makesPods := templatePath(o.Ref)
	return makesPods
}

// runsOnce reports whether the object's pods are not replaced when they end.
func (o *ObjectFacts) runsOnce() bool { return o.Is("", "Pod") || o.Is("batch", "Job") }

// keepsPodsRunning reports whether the object has pods at all times.
func (o *ObjectFacts) keepsPodsRunning() bool {
	return o.MakesPods() && !o.runsOnce() && !o.Is("batch", "CronJob")
}

// outcome returns the object as it will be stored, as far as that is known.
func (o *ObjectFacts) outcome() map[string]any {
	switch {
	case o.Desired == nil:
		return nil
	case o.Admitted != nil:
		return o.Admitted
	case o.Next != nil:
		return o.Next
	default:
		return o.Desired
	}
}

// wantedPods returns how many pods a workload wants at once. A DaemonSet counts as one.
func wantedPods(workload map[string]any) int {
	spec, _ := workload["spec"].(map[string]any)
	if workload == nil || spec["suspend"] == true {
		return 0
	}
	for _, field := range []string{"replicas", "parallelism"} {
		if count, err := strconv.Atoi(fmt.Sprint(spec[field])); err == nil {
			return count
		}
	}
	return 1
}

// changesTemplate reports whether a live workload gets another pod template.
func (o *ObjectFacts) changesTemplate() bool {
	path, _ := templatePath(o.Ref)
	return slices.ContainsFunc(o.Changes, func(c diff.Change) bool { return path.Overlaps(c.Path) })
}

// restarted reports whether recreatePods deletes the pods of a workload.
func (e entry) restarted() bool {
	return len(e.of.PodsToRestart) > 0 && e.Role == RoleMember && e.Group() == "apps" && e.Live != nil && e.Desired != nil
}

// startsPods reports whether applying leads to new pods of a workload.
func (e entry) startsPods() bool {
	switch {
	case e.restarted():
		return true
	case !e.written():
		return false
	case e.Live == nil, e.DryRun.Refusal.Immutable():
		return true
	default:
		return !e.Is("", "Pod") && (e.changesTemplate() || wantedPods(e.outcome()) > wantedPods(e.Live))
	}
}

// stopsPods reports whether writing a workload ends pods, without waiting for new ones to run.
func (o *ObjectFacts) stopsPods() bool {
	switch {
	case !o.MakesPods() || wantedPods(o.Live) == 0:
		return false
	case wantedPods(o.outcome()) < wantedPods(o.Live), o.DryRun.Refusal.Immutable():
		return true
	case !o.keepsPodsRunning() || !o.changesTemplate():
		return false
	case !o.Is("apps", "Deployment") || release.Text(o.outcome(), "spec", "strategy", "type") == "Recreate":
		return true
	}
	rolling := diff.Fields("spec", "strategy", "rollingUpdate")
	scaled := func(field string, roundUp bool) int {
		value, _ := rolling.Child(field).In(o.outcome())
		bound := intstr.Parse(fmt.Sprint(cmp.Or(value, any("25%"))))
		count, _ := intstr.GetScaledValueFromIntOrPercent(&bound, wantedPods(o.outcome()), roundUp) // The server checks it.
		return count
	}
	return scaled("maxUnavailable", false) > 0 || scaled("maxSurge", true) == 0
}

// Pod returns a pod as the object's controller would send it, or nil if it will have none.
func (o *ObjectFacts) Pod() *corev1.Pod {
	path, makesPods := templatePath(o.Ref)
	if !makesPods || wantedPods(o.outcome()) == 0 {
		return nil
	}
	source := o.outcome()
	if o.Is("", "Pod") { // Admission has added to it, and refuses some of that if it is sent.
		source = o.Desired
	}
	fields, _ := path.In(source)
	template, valid := decode[corev1.PodTemplateSpec](fields)
	if !valid {
		return nil
	}
	pod := &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Namespace: o.Namespace, Labels: template.Labels, Annotations: template.Annotations},
		Spec:       template.Spec,
	}
	// A fixed name, so that the same world gives the same plan.
	pod.Name = cmp.Or(o.Name, fmt.Sprintf("%.58sxxxxx", release.Text(o.Desired, "metadata", "generateName")))
	if !o.Is("", "Pod") {
		o.identify(pod)
		pod.Name += "-dry-run"
		pod.OwnerReferences = []metav1.OwnerReference{o.podOwner(pod.Name)}
	}
	for _, claim := range o.claimTemplates() {
		claimed := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: o.claimName(claim, 0)}
		pod.Spec.Volumes = append(
			without(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == claim.Name }),
			corev1.Volume{Name: claim.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: claimed}})
	}
	for i := range pod.Spec.Volumes {
		if volume := &pod.Spec.Volumes[i]; volume.VolumeSource == (corev1.VolumeSource{}) { // The server's default.
			volume.EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
	}
	return pod
}

func (o *ObjectFacts) claimTemplates() []corev1.PersistentVolumeClaim {
	var claims []corev1.PersistentVolumeClaim
	for _, template := range release.Maps(o.outcome(), "spec", "volumeClaimTemplates") {
		if claim, valid := decode[corev1.PersistentVolumeClaim](template); valid && o.Is("apps", "StatefulSet") {
			claims = append(claims, *claim)
		}
	}
	return claims
}

func (o *ObjectFacts) claimName(template corev1.PersistentVolumeClaim, ordinal int) string {
	return fmt.Sprintf("%s-%s-%d", template.Name, o.Name, ordinal)
}

// maxClaims bounds the claims of one template that are looked for.
const maxClaims = 32

// AddedClaims returns, for each claim template of a StatefulSet, the claims of the pods that it gains.
// Some may be left from earlier pods.
func (o *ObjectFacts) AddedClaims() [][]corev1.PersistentVolumeClaim {
	var added [][]corev1.PersistentVolumeClaim
	start, end := statefulSet(o.outcome()).ordinals()
	for _, template := range o.claimTemplates() {
		var claims []corev1.PersistentVolumeClaim
		for ordinal := start; ordinal < end && len(claims) < maxClaims; ordinal++ {
			if !statefulSet(o.Live).runs(ordinal) || o.DryRun.Refusal.Immutable() {
				claim := template
				claim.APIVersion, claim.Kind = "v1", claimKind
				claim.Namespace, claim.Name = o.Namespace, o.claimName(template, ordinal)
				claims = append(claims, claim)
			}
		}
		added = append(added, claims)
	}
	return added
}

// decode returns an object as a Go type. One that does not fit is refused by its own dry run.
func decode[T any](object any) (_ *T, valid bool) {
	fields, _ := object.(map[string]any)
	var typed T
	return &typed, fields != nil && runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &typed) == nil
}
