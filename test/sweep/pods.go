package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/kubectlrelease/kubectl-release/test/testcluster"
)

// A podWatch notes whose pods are made. A list afterwards would lack those of hooks.
type podWatch struct {
	cluster *testcluster.Cluster
	stop    func()
	// owners has the controller of each pod, or the pod if it has none. It is read after stop.
	owners []workload
}

func watchPods(ctx context.Context, cluster *testcluster.Cluster) (*podWatch, error) {
	w := &podWatch{cluster: cluster}
	informer := coreinformers.NewPodInformer(cluster.Client, metav1.NamespaceAll, 0, nil)
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(pod any) { w.owners = append(w.owners, controllerOf("Pod", pod.(*corev1.Pod))) },
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { informer.RunWithContext(ctx) })
	w.stop = func() {
		cancel()
		running.Wait()
	}
	return w, nil
}

func controllerOf(kind string, object metav1.Object) workload {
	if owner := metav1.GetControllerOf(object); owner != nil {
		return workload{owner.Kind, object.GetNamespace(), owner.Name}
	}
	return workload{kind, object.GetNamespace(), object.GetName()}
}

// finish lets the controllers come to rest, and returns the cluster's record.
func (w *podWatch) finish(ctx context.Context) (record, error) {
	if err := w.cluster.AwaitQuiet(ctx); err != nil {
		return record{}, err
	}
	w.stop()
	client, all := w.cluster.Client, metav1.ListOptions{}
	sets, setsErr := client.AppsV1().ReplicaSets("").List(ctx, all)
	jobs, jobsErr := client.BatchV1().Jobs("").List(ctx, all)
	failures, eventsErr := client.CoreV1().Events("").List(ctx, metav1.ListOptions{FieldSelector: "reason=FailedCreate"})
	present, presentErr := w.present(ctx)
	if err := errors.Join(setsErr, jobsErr, eventsErr, presentErr); err != nil {
		return record{}, err
	}

	// A plan speaks of the Deployment or the CronJob, and not of what stands between it and its pods.
	above := map[workload]workload{}
	for _, set := range sets.Items {
		above[workload{"ReplicaSet", set.Namespace, set.Name}] = controllerOf("ReplicaSet", &set)
	}
	for _, job := range jobs.Items {
		above[workload{"Job", job.Namespace, job.Name}] = controllerOf("Job", &job)
	}
	r := record{made: map[workload]bool{}, refused: map[workload]string{}, present: present}
	for _, owner := range w.owners {
		r.made[cmp.Or(above[owner], owner)] = true
	}
	for _, event := range failures.Items {
		about := event.InvolvedObject
		owner := workload{about.Kind, about.Namespace, about.Name}
		r.refused[cmp.Or(above[owner], owner)] = event.Message
	}
	return r, nil
}

// present returns every Secret, ConfigMap, claim and storage class, and each key of the first two.
func (w *podWatch) present(ctx context.Context) (map[requirement]bool, error) {
	core, all := w.cluster.Client.CoreV1(), metav1.ListOptions{}
	secrets, secretsErr := core.Secrets("").List(ctx, all)
	configMaps, configMapsErr := core.ConfigMaps("").List(ctx, all)
	claims, claimsErr := core.PersistentVolumeClaims("").List(ctx, all)
	classes, classesErr := w.cluster.Client.StorageV1().StorageClasses().List(ctx, all)
	if err := errors.Join(secretsErr, configMapsErr, claimsErr, classesErr); err != nil {
		return nil, err
	}
	present := map[requirement]bool{}
	add := func(kind string, object metav1.ObjectMeta, keys ...string) {
		for _, key := range append(keys, "") {
			present[requirement{kind, object.Namespace, object.Name, key}] = true
		}
	}
	for _, secret := range secrets.Items {
		add("Secret", secret.ObjectMeta, slices.Collect(maps.Keys(secret.Data))...)
	}
	for _, configMap := range configMaps.Items {
		add("ConfigMap", configMap.ObjectMeta, slices.Collect(maps.Keys(configMap.Data))...)
		add("ConfigMap", configMap.ObjectMeta, slices.Collect(maps.Keys(configMap.BinaryData))...)
	}
	for _, claim := range claims.Items {
		add("PersistentVolumeClaim", claim.ObjectMeta)
	}
	for _, class := range classes.Items {
		add("StorageClass", class.ObjectMeta)
	}
	return present, nil
}
