package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

const (
	kindClaim = "PersistentVolumeClaim"
	kindCRD   = "CustomResourceDefinition"
)

// namespacedKinds are all that the charts and the strangers make, and pods, which can own claims.
// Pods come before claims: once a pod is seen gone, its claim already names it as the owner.
var namespacedKinds = []string{
	"StatefulSet", "Deployment", "Pod", kindClaim, "ConfigMap", "Secret", "Service", "Widget",
}

type liveObject struct{ *unstructured.Unstructured }

func (o liveObject) key() objectKey { return objectKey{o.GetKind(), o.GetNamespace(), o.GetName()} }

func (o liveObject) isTerminating() bool { return o.GetDeletionTimestamp() != nil }

func (o liveObject) isReplaceable() bool {
	return o.GetKind() == "Pod" && metav1.GetControllerOf(o) != nil ||
		o.GetKind() == "ConfigMap" && o.GetName() == "kube-root-ca.crt"
}

// recordOf returns the release of which it is a revision, if any.
func (o liveObject) recordOf() string {
	if o.GetLabels()["owner"] != "helm" {
		return ""
	}
	return o.GetLabels()["name"]
}

// undoHookOf returns the release whose rollback or delete hook left it, if any.
func (o liveObject) undoHookOf() string {
	events := o.GetAnnotations()["helm.sh/hook"]
	if !strings.Contains(events, "-rollback") && !strings.Contains(events, "-delete") {
		return ""
	}
	return o.GetLabels()[madeByLabel]
}

func (o liveObject) describe() string {
	text := o.key().String()
	if maker := o.GetLabels()[madeByLabel]; maker != "" {
		text += ", made by " + maker
	}
	for _, owner := range o.GetOwnerReferences() {
		text += ", owned by " + owner.Kind + " " + owner.Name
	}
	return text
}

// A snapshot is the API server's record of one history's objects.
type snapshot map[types.UID]liveObject

func (s snapshot) sorted() []liveObject {
	return slices.SortedFunc(maps.Values(s), func(a, b liveObject) int {
		return cmp.Compare(a.key().String(), b.key().String())
	})
}

func (s snapshot) find(key objectKey) (liveObject, bool) {
	for _, object := range s {
		if object.key() == key {
			return object, true
		}
	}
	return liveObject{}, false
}

// isLost reports whether an object is gone or terminating.
func (s snapshot) isLost(object liveObject) bool {
	now, exists := s[object.GetUID()]
	return !exists || now.isTerminating()
}

// intact returns an object, unless it is absent or terminating.
func (s snapshot) intact(key objectKey) (liveObject, bool) {
	object, exists := s.find(key)
	return object, exists && !object.isTerminating()
}

// isGarbage reports whether the garbage collector has yet to delete an object.
func (s snapshot) isGarbage(object liveObject) bool {
	owners := object.GetOwnerReferences()
	return len(owners) > 0 && !object.isTerminating() &&
		!slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool {
			live, exists := s[owner.UID]
			if exists && owner.Kind == "Namespace" {
				return !live.isTerminating()
			}
			return exists || owner.Kind == "ReplicaSet" // Those are not listed, and own only pods.
		})
}

// isBusy reports whether a controller has work left on an object.
func (s snapshot) isBusy(object liveObject) bool {
	switch {
	case s.isGarbage(object):
		return true
	case object.isTerminating() && object.GetKind() == kindClaim:
		_, inUse := s.find(objectKey{"Pod", object.GetNamespace(), strings.TrimPrefix(object.GetName(), "data-")})
		return !inUse
	case object.isTerminating():
		return object.GetKind() != "Namespace" // That takes too long to wait for.
	case object.GetKind() == kindCRD:
		return !isEstablished(object)
	case object.GetKind() == "StatefulSet":
		return !s.isReconciled(object)
	default:
		return false
	}
}

func isEstablished(crd liveObject) bool {
	conditions, _, _ := unstructured.NestedSlice(crd.Object, "status", "conditions")
	return slices.ContainsFunc(conditions, func(item any) bool {
		condition, _ := item.(map[string]any)
		return condition["type"] == "Established" && condition["status"] == "True"
	})
}

// isReconciled reports whether a StatefulSet has just its pods, and owns their claims as its policy says.
func (s snapshot) isReconciled(set liveObject) bool {
	replicas, _, _ := unstructured.NestedInt64(set.Object, "spec", "replicas")
	observed, _, _ := unstructured.NestedInt64(set.Object, "status", "observedGeneration")
	policy, _, _ := unstructured.NestedStringMap(set.Object, "spec", "persistentVolumeClaimRetentionPolicy")
	// Older controllers own a claim without marking themselves as its controller.
	isSet := func(owner metav1.OwnerReference) bool { return owner.UID == set.GetUID() }
	for ordinal := range int64(maxReplicas) {
		pod := fmt.Sprint(set.GetName(), "-", ordinal)
		_, running := s.find(objectKey{"Pod", set.GetNamespace(), pod})
		if running != (ordinal < replicas) {
			return false
		}
		claim, intact := s.intact(objectKey{kindClaim, set.GetNamespace(), "data-" + pod})
		goesWithSet := policy["whenDeleted"] == "Delete"
		if running && intact && slices.ContainsFunc(claim.GetOwnerReferences(), isSet) != goesWithSet {
			return false
		}
	}
	return observed == set.GetGeneration()
}

// settle sets h.live once the controllers have no work left on this history's objects.
func (h *lossHistory) settle() {
	h.t.Helper()
	var busy []string
	defer func() {
		if len(busy) > 0 {
			h.t.Logf("still busy: %q", busy)
		}
	}()
	h.until("the controllers", func() bool {
		h.live = h.takeSnapshot()
		busy = nil
		for _, object := range h.live {
			if h.live.isBusy(object) {
				busy = append(busy, object.describe())
			}
			if h.live.isGarbage(object) && isCollectedLate(object) {
				h.remove(object)
			}
		}
		return len(busy) == 0
	})
}

// isCollectedLate picks the garbage that the test deletes in the collector's place, to save the wait.
// The collector learns of a new kind only every 30 seconds, and a namespace is slow to go.
func isCollectedLate(object liveObject) bool {
	isSlow := func(owner metav1.OwnerReference) bool { return owner.Kind == "Widget" || owner.Kind == "Namespace" }
	return object.GetKind() == "Widget" || slices.ContainsFunc(object.GetOwnerReferences(), isSlow)
}

// takeSnapshot leaves out what is in a terminating namespace, which is as good as gone.
func (h *lossHistory) takeSnapshot() snapshot {
	h.t.Helper()
	taken := snapshot{}
	list := func(kind, namespace, selector string) {
		found, err := h.resource(kind, namespace).List(h.t.Context(), metav1.ListOptions{LabelSelector: selector})
		if kind == "Widget" && apierrors.IsNotFound(err) {
			return
		}
		h.must(err)
		for i := range found.Items {
			taken[found.Items[i].GetUID()] = liveObject{&found.Items[i]}
		}
	}

	list("Namespace", "", historyLabel+"="+h.namespace)
	inUse := []string{h.namespace}
	for _, namespace := range taken {
		if !namespace.isTerminating() {
			inUse = append(inUse, namespace.GetName())
		}
	}
	list(kindCRD, "", historyLabel+"="+h.namespace)
	for _, namespace := range inUse {
		for _, kind := range namespacedKinds {
			list(kind, namespace, "")
		}
	}
	return taken
}

func (h *lossHistory) groupVersion(kind string) schema.GroupVersion {
	groups := map[string]string{
		"StatefulSet": "apps", "Deployment": "apps", "Widget": h.group(), kindCRD: "apiextensions.k8s.io",
	}
	return schema.GroupVersion{Group: groups[kind], Version: "v1"}
}

func (h *lossHistory) resource(kind, namespace string) dynamic.ResourceInterface {
	return h.client.Resource(h.groupVersion(kind).WithResource(strings.ToLower(kind) + "s")).Namespace(namespace)
}

func (h *lossHistory) remove(object liveObject) {
	h.t.Helper()
	resource := h.resource(object.GetKind(), object.GetNamespace())
	if err := resource.Delete(h.t.Context(), object.GetName(), metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		h.must(err)
	}
}
