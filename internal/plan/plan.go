// Package plan turns facts about releases into a Plan, with pure functions. A
// Plan is masked when it is built, so no view of it can leak a secret.
package plan

import (
	"slices"
	"strings"
)

// FormatVersion is the version of the plan's JSON.
const FormatVersion = 1

// A Plan says what applying would do to each release.
type Plan struct {
	FormatVersion int       `json:"formatVersion"`
	Context       string    `json:"context"`
	Releases      []Release `json:"releases"`
}

// Changed returns the releases that have something to do.
func (p *Plan) Changed() []ID {
	return p.where(func(r *Release) bool { return r.Action != None })
}

// Blocked returns the releases that cannot be applied as planned.
func (p *Plan) Blocked() []ID {
	return p.where(func(r *Release) bool { return r.Blocked })
}

func (p *Plan) where(keep func(*Release) bool) []ID {
	var ids []ID
	for i := range p.Releases {
		if keep(&p.Releases[i]) {
			ids = append(ids, p.Releases[i].ID)
		}
	}
	return ids
}

// Release returns the plan of one release, or nil.
func (p *Plan) Release(id ID) *Release {
	if i := slices.IndexFunc(p.Releases, func(r Release) bool { return r.ID == id }); i >= 0 {
		return &p.Releases[i]
	}
	return nil
}

// An ID identifies a release in a cluster.
type ID struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

func (id ID) String() string { return id.Namespace + "/" + id.Name }

// Action is what happens to a release.
type Action string

// The actions on a release.
const (
	None      Action = "none"
	Install   Action = "install"
	Upgrade   Action = "upgrade"
	Rollback  Action = "rollback"
	Uninstall Action = "uninstall"
	// Repair undoes drift, with no new render, hook or revision.
	Repair Action = "repair"
	// Deferred cannot be planned until a release that it needs is applied.
	Deferred Action = "deferred"
)

// MakesRevision reports whether the action stores a new revision.
func (a Action) MakesRevision() bool { return a == Install || a == Upgrade || a == Rollback }

// A Release is the plan of one release.
type Release struct {
	ID
	Action   Action   `json:"action"`
	Blocked  bool     `json:"blocked"`
	Chart    Chart    `json:"chart"`
	Revision Revision `json:"revision"`
	// Needs lists the releases that this one needs, directly or through others.
	Needs  []ID    `json:"needs,omitempty"`
	Values []Field `json:"values"`
	// UnchangedValues counts the keys that Values leaves out.
	UnchangedValues int       `json:"unchangedValues"`
	Objects         []Object  `json:"objects"`
	Hooks           []Hook    `json:"hooks"`
	Findings        []Finding `json:"findings"`
}

// Chart is a release's chart, and its version before and after.
type Chart struct {
	Name string `json:"name"`
	// FromName is the old chart's name, if it is another chart.
	FromName string `json:"fromName,omitempty"`
	From     string `json:"from,omitempty"`
	To       string `json:"to,omitempty"`
}

// Revision is a release's revision before and after. 0 stands for none.
type Revision struct {
	From int `json:"from,omitempty"`
	To   int `json:"to,omitempty"`
	// Restores is the revision that a rollback brings back.
	Restores int `json:"restores,omitempty"`
}

// A Ref identifies a Kubernetes object.
type Ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

func (r Ref) String() string { return r.Kind + " " + r.Name }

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

// IsCRD reports whether the object is a CustomResourceDefinition.
func (r Ref) IsCRD() bool { return r.Is("apiextensions.k8s.io", "CustomResourceDefinition") }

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
}
