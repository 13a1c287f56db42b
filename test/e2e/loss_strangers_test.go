package e2e

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// actAsStranger makes objects that a careless change to a part would take with it, and returns them.
func (h *lossHistory) actAsStranger(part chartPart) []liveObject {
	h.t.Helper()
	key := h.keyOf(part)
	target, intact := h.live.intact(key)
	switch {
	case part == partDatabase && (!intact || h.chance(60)):
		return h.makeClaimsToAdopt()
	case part.isHook() && !intact:
		return h.makeUnlessPresent(key)
	case !intact:
		return nil
	case part == partAnnex && h.chance(80):
		return []liveObject{h.makeObject(h.newKey(pick(h.random, kindClaim, "ConfigMap", "Secret"), key.Name))}
	case part == partCRD && h.chance(80):
		widget := h.makeObject(h.newKey("Widget", h.namespace))
		return append(h.makeDependents(widget, h.random.IntN(2)), widget)
	default:
		return h.makeDependents(target, 1+h.random.IntN(3))
	}
}

func (h *lossHistory) makeClaimsToAdopt() (made []liveObject) {
	h.t.Helper()
	for ordinal := range maxReplicas {
		if h.chance(70) {
			key := objectKey{kindClaim, h.namespace, fmt.Sprint("data-db-", ordinal)}
			made = append(made, h.makeUnlessPresent(key)...)
		}
	}
	return made
}

// makeDependents makes a chain of objects, each owned by the one before.
func (h *lossHistory) makeDependents(owner liveObject, length int) (made []liveObject) {
	h.t.Helper()
	namespace := cmp.Or(owner.GetNamespace(), h.namespace)
	kinds := []string{"ConfigMap", "Secret", kindClaim}
	if _, served := h.live.intact(h.keyOf(partCRD)); served {
		kinds = append(kinds, "Widget")
	}
	for range length {
		owners := []liveObject{owner}
		// With two owners, it goes only once both have.
		second, intact := h.live.intact(h.keyOf(pick(h.random, chartParts...)))
		beside := intact && second.GetNamespace() == namespace && owner.GetNamespace() == namespace
		if h.chance(30) && beside && second.GetUID() != owner.GetUID() {
			owners = append(owners, second)
		}
		owner = h.makeObject(h.newKey(pick(h.random, kinds...), namespace), owners...)
		made = append(made, owner)
	}
	return made
}

func (h *lossHistory) newKey(kind, namespace string) objectKey {
	h.strangers++
	return objectKey{kind, namespace, fmt.Sprint("other-", h.strangers)}
}

func (h *lossHistory) makeUnlessPresent(key objectKey) []liveObject {
	h.t.Helper()
	if _, exists := h.live.find(key); exists {
		return nil
	}
	return []liveObject{h.makeObject(key)}
}

func (h *lossHistory) makeObject(key objectKey, owners ...liveObject) liveObject {
	h.t.Helper()
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(h.groupVersion(key.Kind).WithKind(key.Kind))
	object.SetName(key.Name)
	object.SetLabels(map[string]string{madeByLabel: stranger})
	for _, owner := range owners {
		object.SetOwnerReferences(append(object.GetOwnerReferences(), metav1.OwnerReference{
			APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: owner.GetName(), UID: owner.GetUID(),
		}))
	}
	if key.Kind == kindClaim {
		object.Object["spec"] = map[string]any{
			"accessModes": []any{"ReadWriteOnce"},
			"resources":   map[string]any{"requests": map[string]any{"storage": "1Gi"}},
		}
	}
	stored, err := h.resource(key.Kind, key.Namespace).Create(h.t.Context(), object, metav1.CreateOptions{})
	h.must(err)
	made := liveObject{stored}
	h.live[made.GetUID()] = made
	h.t.Log("  new:", made.describe())
	return made
}

func (h *lossHistory) scaleByHand() {
	h.t.Helper()
	if _, intact := h.live.intact(h.keyOf(partDatabase)); !intact {
		return
	}
	replicas := pick(h.random, 0, 2, maxReplicas, maxReplicas, maxReplicas)
	h.t.Log("kubectl scale statefulset db --replicas", replicas)
	patch := fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, replicas)
	_, err := h.resource("StatefulSet", h.namespace).
		Patch(h.t.Context(), partDatabase.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "scale")
	h.must(err)
	h.settle()
}

// freeHookNames deletes the objects that have a hook's name, since they may block every further run.
func (h *lossHistory) freeHookNames() {
	h.t.Helper()
	for _, object := range h.live.sorted() {
		if slices.ContainsFunc(chartParts, func(p chartPart) bool { return p.isHook() && h.keyOf(p) == object.key() }) {
			h.t.Log("kubectl delete", object.key())
			h.remove(object)
		}
	}
	h.settle()
}
