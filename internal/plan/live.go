package plan

import (
	"slices"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// An Overview is the releases of a namespace, or of all, as far as they are known. It is masked.
type Overview struct {
	// Releases are in the order of their IDs.
	Releases []LiveRelease
	// Listed says that none is still to come.
	Listed bool
	// Problem is why it may be out of date, and Forbidden says that this is a lack of rights.
	Problem   string
	Forbidden bool
}

// A LiveRelease is the newest revision of a release. The chart in its Record comes a little later than the rest.
type LiveRelease struct {
	Record
	// Inspection is nil until its objects have been read. It is never modified.
	Inspection *Inspection
}

// An Inspection is what the cluster holds of a revision.
type Inspection struct {
	Objects []ObjectHealth
	// Repair is the plan that would undo its drift, if it has any.
	Repair *Release
	Notes  string
	Tests  int
	// Holder is the run that has a pending revision's lease, if there is one.
	Holder     string
	HolderDead bool
	// Error is why the rest is not known.
	Error string
}

// Health is how an object stands. Worse is greater.
type Health int

// The healths of an object.
const (
	Healthy Health = iota
	Unreadable
	NotReady
	Absent
	Broken
)

// ObjectHealth is that of one object, with the reason if it is not healthy.
type ObjectHealth struct {
	release.Ref
	Health  Health
	Message string
}

// Count returns the number of objects that have one of some healths.
func (i *Inspection) Count(healths ...Health) int {
	return len(without(i.Objects, func(o ObjectHealth) bool { return !slices.Contains(healths, o.Health) }))
}

// A Condition is the most urgent thing to know of a live release. More urgent is greater.
type Condition int

// The conditions of a live release.
const (
	Uninspected Condition = iota
	Gone
	Sound
	// PartlyUnseen is sound as far as the user may read.
	PartlyUnseen
	Busy
	HasDrift
	Unhealthy
	HasFailed
	Stuck
)

// StuckAfter is how long a revision without a lease may stay pending. It is Helm's default timeout.
const StuckAfter = 5 * time.Minute

// Condition names the release's condition. The first case that holds decides.
func (r *LiveRelease) Condition(now time.Time) Condition {
	inspection := r.Inspection
	unfinished := r.Status.Pending() || r.Status == release.Uninstalling
	switch {
	case unfinished && inspection != nil && inspection.Holder != "":
		if inspection.HolderDead {
			return Stuck
		}
		return Busy
	case unfinished && now.Sub(r.Updated) > StuckAfter:
		return Stuck
	case unfinished:
		return Busy
	case r.Status == release.Failed:
		return HasFailed
	case r.Status == release.Uninstalled:
		return Gone
	case inspection == nil:
		return Uninspected
	case inspection.Error != "", inspection.Count(NotReady, Absent, Broken) > 0:
		return Unhealthy
	case inspection.Repair != nil:
		return HasDrift
	case inspection.Count(Unreadable) > 0:
		return PartlyUnseen
	default:
		return Sound
	}
}
