package plan

import (
	"cmp"
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// These stand in for what a controller makes up, and are as long.
const (
	standInUID  = "00000000-0000-0000-0000-000000000000"
	standInHash = "0000000000"
	standInTime = "00000000"
)

// identify adds what the workload's controller adds to a pod, which has the workload's name so far.
func (o *ObjectFacts) identify(pod *corev1.Pod) {
	var added labels.Set
	switch o.Kind {
	case "Deployment":
		added = labels.Set{appsv1.DefaultDeploymentUniqueLabelKey: standInHash}
	case "DaemonSet":
		added = labels.Set{appsv1.ControllerRevisionHashLabelKey: standInHash, "pod-template-generation": "1"}
	case "StatefulSet":
		first, _ := statefulSet(o.outcome()).ordinals()
		pod.Spec.Hostname = fmt.Sprintf("%s-%d", pod.Name, first)
		pod.Spec.Subdomain = release.Text(o.outcome(), "spec", "serviceName")
		added = labels.Set{
			appsv1.ControllerRevisionHashLabelKey: pod.Name + "-" + standInHash,
			appsv1.StatefulSetPodNameLabel:        pod.Spec.Hostname,
			appsv1.PodIndexLabel:                  strconv.Itoa(first),
		}
	case "Job":
		added = jobLabels(pod.Name, o.outcome())
	case "CronJob":
		job, _ := diff.Fields("spec", "jobTemplate").In(o.outcome())
		added = jobLabels(pod.Name+"-"+standInTime, job)
	}
	pod.Labels = labels.Merge(pod.Labels, added)
}

func jobLabels(name string, object any) labels.Set {
	job, _ := decode[batchv1.Job](object)
	added := labels.Set{}
	if manual := job.Spec.ManualSelector; manual == nil || !*manual {
		added["job-name"], added[batchv1.JobNameLabel] = name, name
		added["controller-uid"], added[batchv1.ControllerUidLabel] = standInUID, standInUID
	}
	if mode := job.Spec.CompletionMode; mode != nil && *mode == batchv1.IndexedCompletion {
		added[batchv1.JobCompletionIndexAnnotation] = "0"
	}
	return added
}

// podOwner returns an owner of the kind that the workload's pods have. Some policies
// refuse a pod without one.
func (o *ObjectFacts) podOwner(name string) metav1.OwnerReference {
	kind := cmp.Or(map[string]string{"Deployment": "ReplicaSet", "CronJob": "Job"}[o.Kind], o.Kind)
	return metav1.OwnerReference{
		APIVersion: o.APIVersion, Kind: kind, Name: name, Controller: new(true),
		UID: standInUID,
	}
}
