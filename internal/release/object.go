package release

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// The metadata by which Helm marks a release's objects.
const (
	OwnerNameAnnotation      = "meta.helm.sh/release-name"
	OwnerNamespaceAnnotation = "meta.helm.sh/release-namespace"
	ManagedByLabel           = "app.kubernetes.io/managed-by"
	HookAnnotation           = "helm.sh/hook"
	PolicyAnnotation         = "helm.sh/resource-policy"
	// FieldManager is the name under which we write, the same as Helm's.
	FieldManager = "helm"
	// LeasePrefix starts the name of the Lease that a run holds on a release.
	LeasePrefix = "kubectl-release."
)

// Text returns a string field of an object, or "" if there is none.
func Text(object map[string]any, fields ...string) string {
	value, _, _ := unstructured.NestedString(object, fields...)
	return value
}

func annotation(object map[string]any, key string) string {
	return Text(object, "metadata", "annotations", key)
}

// Owner returns the release that an object says it belongs to.
func Owner(object map[string]any) (owner ID, owned bool) {
	owner = ID{Name: annotation(object, OwnerNameAnnotation), Namespace: annotation(object, OwnerNamespaceAnnotation)}
	return owner, owner.Name != ""
}

// MarkedToKeep reports whether an object asks not to be deleted with its release.
func MarkedToKeep(object map[string]any) bool {
	return strings.EqualFold(strings.TrimSpace(annotation(object, PolicyAnnotation)), "keep")
}

// UID returns an object's unique ID, or "" for nil.
func UID(object map[string]any) types.UID { return types.UID(Text(object, "metadata", "uid")) }

// Terminating reports whether an object is being deleted.
func Terminating(object map[string]any) bool {
	return Text(object, "metadata", "deletionTimestamp") != ""
}

// InNamespace returns a copy of an object, deep in its metadata only, that has the
// given namespace.
func InNamespace(object map[string]any, namespace string) *unstructured.Unstructured {
	u := &unstructured.Unstructured{Object: maps.Clone(object)}
	u.Object["metadata"] = runtime.DeepCopyJSONValue(object["metadata"])
	u.SetNamespace(namespace)
	return u
}

// Items returns the objects of a list.
func Items(list map[string]any) []map[string]any { return Maps(list, "items") }

// Unlist returns the objects of a chart's kind: List, or of its list of one kind. As Kubernetes'
// decoder does, it gives that kind to the items that have none.
func Unlist(object map[string]any) (objects []map[string]any, isList bool) {
	kind, isList := strings.CutSuffix(Text(object, "kind"), "List")
	if _, hasItems := object["items"]; !isList || !hasItems {
		return nil, false
	}
	objects = slices.DeleteFunc(Items(object), func(item map[string]any) bool { return len(item) == 0 })
	for _, item := range objects {
		if item["kind"] == nil && item["apiVersion"] == nil {
			item["kind"], item["apiVersion"] = kind, object["apiVersion"]
		}
	}
	return objects, true
}

// Maps returns a field of an object that is a list of maps.
func Maps(object map[string]any, fields ...string) []map[string]any {
	value, _, _ := unstructured.NestedFieldNoCopy(object, fields...)
	items, _ := value.([]any)
	objects := make([]map[string]any, len(items))
	for i, item := range items {
		objects[i], _ = item.(map[string]any)
	}
	return objects
}

// WithoutItems filters a list, and returns anything else as it is.
func WithoutItems(list map[string]any, drop func(item map[string]any) bool) map[string]any {
	if _, isList := list["items"]; !isList {
		return list
	}
	kept := []any{}
	for _, item := range Items(list) {
		if !drop(item) {
			kept = append(kept, item)
		}
	}
	list = maps.Clone(list)
	list["items"] = kept
	return list
}

// IsHook reports whether an object is marked as one. An item of a List that is a hook is not.
func IsHook(object map[string]any) bool { return annotation(object, HookAnnotation) != "" }

// RunsProgram reports whether a hook of a kind is waited for until it ends.
func RunsProgram(kind string) bool { return kind == "Job" || kind == "Pod" }
