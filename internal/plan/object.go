package plan

import "github.com/kubectlrelease/kubectl-release/internal/release"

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
	release.Ref
	Action ObjectAction `json:"action"`
	// Drift marks an object that is created because someone deleted it.
	Drift bool `json:"drift,omitempty"`
	// Reason says why an object is kept, or where an adopted one comes from.
	Reason string  `json:"reason,omitempty"`
	Fields []Field `json:"fields"`
	// AlsoDeletes are the objects that Kubernetes deletes because of this write.
	AlsoDeletes []release.Ref `json:"alsoDeletes,omitempty"`

	// Index is the object's place in the release's facts.
	Index int `json:"-"`
	// Excused marks a write that may be refused until others have taken effect.
	Excused bool `json:"-"`
	// AwaitsKind marks a write of a kind that a command is expected to bring.
	AwaitsKind bool `json:"-"`
}

// A Hook is an object that Helm creates at an event, and waits for.
type Hook struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Event string `json:"event"`
	// Fields is how the hook differs from the deployed revision's.
	Fields []Field `json:"fields,omitempty"`
	// Replaces says that an object of its name is there, and is deleted first.
	Replaces    bool          `json:"replaces,omitempty"`
	AlsoDeletes []release.Ref `json:"alsoDeletes,omitempty"`
}

func (h Hook) String() string { return h.Kind + " " + h.Name }
