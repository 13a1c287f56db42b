package testcluster

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

const nodeName = "node"

// A node stands in for the scheduler, the kubelet, a volume provisioner and a
// load balancer. Its address is on loopback, and pods have none.
type node struct {
	client     kubernetes.Interface
	podStartup time.Duration
}

var nodeLabels = map[string]string{corev1.LabelOSStable: "linux", corev1.LabelHostname: nodeName}

func runNode(ctx context.Context, client kubernetes.Interface, podStartup time.Duration) error {
	n := &node{client: client, podStartup: podStartup}
	_, err := client.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: nodeName, Labels: nodeLabels},
		Status: corev1.NodeStatus{
			Conditions:      []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: n.serveLogs(ctx)}},
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	// Each resync repeats a step that failed.
	factory := informers.NewSharedInformerFactory(client, time.Second)
	core := factory.Core().V1()
	err = errors.Join(
		reconcile(ctx, core.Pods().Informer(), n.runPod),
		reconcile(ctx, core.PersistentVolumeClaims().Informer(), n.provision),
		reconcile(ctx, core.Services().Informer(), n.balance),
	)
	factory.Start(ctx.Done())
	return err
}

func reconcile[T any](
	ctx context.Context, informer cache.SharedIndexInformer, step func(context.Context, *T) error,
) error {
	handle := func(object any) { _ = step(ctx, object.(*T)) }
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    handle,
		UpdateFunc: func(_, object any) { handle(object) },
	})
	return err
}

// selectedNode is the scheduler's mark on a claim whose first consumer has come.
const selectedNode = "volume.kubernetes.io/selected-node"

// awaitsConsumer reports whether a claim gets no volume until a pod is scheduled with it.
func (n *node) awaitsConsumer(ctx context.Context, claim *corev1.PersistentVolumeClaim) bool {
	if claim.Spec.StorageClassName == nil || claim.Annotations[selectedNode] != "" {
		return false
	}
	class, err := n.client.StorageV1().StorageClasses().Get(ctx, *claim.Spec.StorageClassName, metav1.GetOptions{})
	return err == nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
}

// provision makes a volume for each claim that is due, except for the storage class "missing".
func (n *node) provision(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	var class string
	if claim.Spec.StorageClassName != nil {
		class = *claim.Spec.StorageClassName
	}
	if claim.Spec.VolumeName != "" || class == "missing" || n.awaitsConsumer(ctx, claim) {
		return nil
	}
	_, err := n.client.CoreV1().PersistentVolumes().Create(ctx, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: "pvc-" + string(claim.UID)},
		Spec: corev1.PersistentVolumeSpec{
			Capacity: claim.Spec.Resources.Requests, AccessModes: claim.Spec.AccessModes,
			StorageClassName: class, VolumeMode: claim.Spec.VolumeMode,
			ClaimRef: &corev1.ObjectReference{
				Namespace: claim.Namespace,
				Name:      claim.Name,
				UID:       claim.UID,
			},
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: "simulated", VolumeHandle: string(claim.UID)},
			},
		},
	}, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

func (n *node) balance(ctx context.Context, service *corev1.Service) error {
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer || len(service.Status.LoadBalancer.Ingress) > 0 {
		return nil
	}
	service = service.DeepCopy()
	service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: "localhost"}}
	_, err := n.client.CoreV1().Services(service.Namespace).UpdateStatus(ctx, service, metav1.UpdateOptions{})
	return err
}
