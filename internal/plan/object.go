package plan

import (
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
	return Ref{APIVersion: text(object, "apiVersion"), Kind: text(object, "kind"), Namespace: text(object, "metadata", "namespace"), Name: text(object, "metadata", "name")}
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

const (
	crdGroup = "apiextensions.k8s.io"
	crdKind  = "CustomResourceDefinition"
)

// IsCRD reports whether the object is a CustomResourceDefinition.
func (r Ref) IsCRD() bool { return r.Is(crdGroup, crdKind) }

// ObjectAction is what happens to an object.
type ObjectAction string

// The actions on an object.
const (
	Create   ObjectAction = "create"
	Update   ObjectAction = "update"
	Recreate ObjectAction = "recreate"
	Adopt    ObjectAction = "adopt"
	Delete   ObjectAction = "delete"
	Keep     ObjectAction = "keep"
)

// An Object is the plan of one Kubernetes object.
type Object struct {
	Ref
	Action ObjectAction `json:"action"`
	// Drift marks an object that is created because someone deleted it.
	Drift bool `json:"drift,omitempty"`
	// Reason says why an object is kept, or where an adopted one comes from.
	Reason string  `json:"reason,omitempty"`
	Fields []Field `json:"fields"`
	// AlsoDeletes are the objects that Kubernetes deletes because of this write.
	AlsoDeletes []Ref `json:"alsoDeletes,omitempty"`

	// Index is the object's place in the release's facts.
	Index int `json:"-"`
	// Excused marks a write that may be refused until others have taken effect.
	Excused bool `json:"-"`
}

// A Hook is an object that Helm creates at an event, and waits for.
type Hook struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Event string `json:"event"`
	// Fields is how the hook differs from the deployed revision's.
	Fields []Field `json:"fields,omitempty"`
	// Replaces says that an object of its name is there, and is deleted first.
	Replaces    bool  `json:"replaces,omitempty"`
	AlsoDeletes []Ref `json:"alsoDeletes,omitempty"`
}

func (h Hook) String() string { return h.Kind + " " + h.Name }
