package release

import (
	"cmp"
	"slices"
	"strings"
)

// A Ref identifies a Kubernetes object.
type Ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// RefOf returns what an object says of itself.
func RefOf(object map[string]any) Ref {
	return Ref{
		APIVersion: Text(object, "apiVersion"),
		Kind:       Text(object, "kind"),
		Namespace:  Text(object, "metadata", "namespace"),
		Name:       Text(object, "metadata", "name"),
	}
}

func (r Ref) String() string { return r.Kind + " " + r.Name }

// NameIn returns the name, with its namespace unless that is the given one.
func (r Ref) NameIn(namespace string) string {
	if r.Namespace == "" || r.Namespace == namespace {
		return r.Name
	}
	return r.Namespace + "/" + r.Name
}

// Group returns the API group, which is empty for the core group.
func (r Ref) Group() string {
	if group, _, found := strings.Cut(r.APIVersion, "/"); found {
		return group
	}
	return ""
}

// A Key is what the Refs of one object share, whatever their API version.
type Key struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Key returns the object's identity.
func (r Ref) Key() Key { return Key{r.Group(), r.Kind, r.Namespace, r.Name} }

// Is reports whether the object is of one of the kinds in group.
func (r Ref) Is(group string, kinds ...string) bool {
	return r.Group() == group && slices.Contains(kinds, r.Kind)
}

// CRDKey returns the key of the CustomResourceDefinition of that name.
func CRDKey(name string) Key {
	return Key{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition", Name: name}
}

// IsCRD reports whether the object is a CustomResourceDefinition.
func (r Ref) IsCRD() bool { return r.Is("apiextensions.k8s.io", "CustomResourceDefinition") }

// Placed returns the Ref with the namespace that its object gets in a release's.
func (r Ref) Placed(namespaced bool, releaseNamespace string) Ref {
	r.Namespace = cmp.Or(r.Namespace, releaseNamespace)
	if !namespaced {
		r.Namespace = ""
	}
	return r
}

// Selects reports whether a query, which may lack a name and a namespace, finds an object.
func (r Ref) Selects(object Ref) bool {
	return object.Is(r.Group(), r.Kind) &&
		(r.Namespace == "" || r.Namespace == object.Namespace) && (r.Name == "" || r.Name == object.Name)
}
