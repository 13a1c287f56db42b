package plan

// A Situation is all that decides what a run does to a release.
type Situation struct {
	// What is asked for. With none, that is the release as its source describes it.
	Remove, Revert, Test bool
	// Orphan says that its manifest no longer lists it, and that it is not to be pruned.
	Orphan bool
	// NothingToUndo says that an undo finds the release as it was before the run, and
	// Overtaken that it finds someone else's newer revision.
	NothingToUndo, Overtaken bool

	// Installed says that a revision may have objects, and Succeeded that an install did.
	Installed, Succeeded bool
	// HasTests says that the newest revision has test hooks.
	HasTests bool
	// Waiting says that it cannot be rendered until a release that it needs is applied.
	Waiting bool
	// Unchanged says that the deployed revision is the wanted one: see Evidence.
	Unchanged bool
	// NewSettings says that later commands need to know something that its record lacks.
	NewSettings bool
	// Drifted says that putting the deployed revision back would write something.
	Drifted bool
}

// A State is how a release stands towards what is asked for it.
type State int

// The states of a release.
const (
	InSync State = iota
	Drifted
	OutdatedRecord
	Outdated
	Missing
	Waiting
	Unwanted
	NotInstalled
	Orphaned
	ToRevert
	Undone
	Overtaken
	ToTest
	WithoutTests
)

// State names the release's state. The first case that holds decides.
func (s Situation) State() State {
	switch {
	case s.Orphan:
		return Orphaned
	case s.Overtaken:
		return Overtaken
	case s.NothingToUndo:
		return Undone
	case s.Revert:
		return ToRevert
	case s.Test && s.HasTests:
		return ToTest
	case s.Test:
		return WithoutTests
	case s.Remove && s.Installed:
		return Unwanted
	case s.Remove:
		return NotInstalled
	case s.Waiting:
		return Waiting
	case !s.Succeeded:
		return Missing
	case !s.Unchanged:
		return Outdated
	case s.NewSettings:
		return OutdatedRecord
	case s.Drifted:
		return Drifted
	default:
		return InSync
	}
}

// Action returns what is done about the state.
func (s State) Action() Action {
	switch s {
	case Missing:
		return Install
	case Outdated, OutdatedRecord:
		return Upgrade
	case Drifted:
		return Repair
	case ToRevert:
		return Rollback
	case Unwanted:
		return Uninstall
	case ToTest:
		return Test
	case Waiting:
		return Deferred
	default:
		return None
	}
}

// KeepsRevision reports whether the deployed revision is right, whatever the cluster holds.
func (s State) KeepsRevision() bool { return s == InSync || s == Drifted }

// Evidence says whether the deployed revision is the wanted one. Its functions
// take a render or requests, and are called only if their answer is needed.
type Evidence struct {
	// SameRequest says that the revision is deployed, has the wanted chart version and
	// values, and is not to be deployed again regardless.
	SameRequest bool
	// Stamped says that we wrote it, and so noted fingerprints of its render's inputs and
	// of its checks, such as the schema.
	Stamped, SameInputs, SameChecks bool
	// SameExtras says that the files which few templates read, such as the README, are as they were.
	SameExtras bool
	// Opaque says that a render depends on more than fingerprints cover, such as DNS.
	Opaque bool

	// SameAnswers says that the cluster answers the questions of its render as it did.
	SameAnswers func() bool
	// FieldsEdited says that someone has changed a live field's value.
	FieldsEdited func() bool

	// Renders says that a render succeeds and can be trusted. The rest need one.
	Renders func() bool
	// SameOutput says that it gives the revision's objects, and SameCluster that it saw
	// the cluster as the revision's render did.
	SameOutput, SameCluster func() bool
	// SameFiles says that the chart has the files that the record holds.
	SameFiles func() bool
	// ReadsExtras says that the objects depend on those files.
	ReadsExtras func() bool
	// ByChance says that all that differs from the revision also differs between renders.
	ByChance func() bool
	// AdoptsEdit says that the chart reads an edited field back, as it does a rotated
	// password. That must be recorded, and not repaired.
	AdoptsEdit func() bool
}

// Unchanged reports whether a new revision would differ only by chance and the clock.
func (e Evidence) Unchanged() bool {
	switch {
	case !e.SameRequest:
		return false
	case e.SameInputs && e.SameChecks && e.SameExtras && !e.Opaque && e.SameAnswers() && !e.FieldsEdited():
		return true // No render is needed.
	default:
		return e.Renders() && (e.SameOutput() || e.explained()) && !e.AdoptsEdit()
	}
}

// explained reports whether the render's differences are no change. With another
// chart, a real edit may share a field with a generated value, so none is explained.
func (e Evidence) explained() bool {
	switch {
	case e.Stamped && !e.SameInputs, !e.Stamped && !e.SameFiles():
		return false
	case !e.SameExtras:
		return !e.ReadsExtras() && e.ByChance()
	default:
		return e.Stamped && !e.Opaque && e.SameCluster() || e.ByChance()
	}
}
