package release

import (
	"maps"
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
