package plan

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/notes"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Facts are what is known of one release and the state wanted for it. They
// hold secrets, and never leave the engine but through Build.
type Facts struct {
	release.ID
	Needs []release.ID
	State State
	// DeferredBy says why a Waiting release cannot be planned.
	DeferredBy string
	// Orphan marks a release that the manifest wrote and no longer lists.
	Orphan bool
	// Expected says that the user takes the release to be installed.
	Expected bool
	// OtherOwner is the manifest that last applied it, if that is another one.
	OtherOwner string
	// ForgottenEnvironment is the manifest's own that last applied it, if none is chosen.
	ForgottenEnvironment string
	// OneOff is set if a command line describes the release, and Manifest then names one that does too.
	OneOff   *release.OneOff
	Manifest string
	// Redone says why a one-off upgrade makes a revision though the deployed one is as wanted.
	Redone string
	// NewSettings names what an upgrade records, if that is all it does.
	NewSettings []string
	Policy      Policy
	// Undo is set if the plan takes back a run, and says what that run made.
	Undo *Footprint
	// Unmanaged are objects that the release provides without owning them, with the
	// reason why: its declared namespaces, and its chart's crds folder.
	Unmanaged map[release.Key]string

	// Head is the newest revision. Its number is 0 if there is none.
	Head           Head
	Chart          Chart
	Restores       int
	RestoresFailed bool
	// NewerVersion is a chart version that the range admits and the plan skips.
	NewerVersion string
	// ChartFoundAt is where the deployed chart was found, if its record could not give it.
	ChartFoundAt string
	// Switches are the changed values that may also be conditions of subcharts which the record does not show.
	Switches []diff.Path
	// Deprecated says that the chart of a new revision is marked so.
	Deprecated bool
	// ChartNotes is read only if the version changes. It is nil where no chart was loaded.
	ChartNotes func() notes.Sources

	OldValues, NewValues map[string]any
	ValueSources         []release.ValueSource
	UnreadValues         []string
	Defaults             Defaults
	// Vocabulary is read only for a key that the defaults lack. It is nil where the
	// values are not the manifest's, as in a revert.
	Vocabulary func() *Vocabulary
	DeadValues DeadValues
	// Sensitive are the paths of values declared secret, now or before.
	Sensitive []diff.Path

	Objects []*ObjectFacts
	// Commands are all that the release has, whether they will run or not.
	Commands []release.Command
	// Hooks are the hooks that will run, in order.
	Hooks []*ObjectFacts
	// PodsToRestart are the pods that recreatePods deletes.
	PodsToRestart []*ObjectFacts
	Record        RecordFacts
	Lasting       Lasting
	Surroundings  Surroundings
}

// Surroundings are what was read of the cluster, besides the release's own objects.
type Surroundings struct {
	// Required holds the objects that its pods and claims require, and no release of the plan has.
	Required map[release.Key]Contents
	// Quotas are those of the namespaces in which it may use more.
	Quotas []corev1.ResourceQuota
	// KubernetesMinor is the minor version of the server, if any pod was tried.
	KubernetesMinor int
}

// Lasting is what the revisions that are taken back did for good.
type Lasting struct {
	Hooks []string
	CRDs  bool
}

// Policy is how the user wants a release's findings handled.
type Policy struct {
	release.Options
	// Spare are the objects that an undo leaves, since the run found them.
	Spare   []release.Key
	Recover bool
	// PlanOnly says that read-only credentials are no obstacle.
	PlanOnly bool
}

// Head describes the newest revision of a release.
type Head struct {
	Revision int
	Status   release.Status
	Age      time.Duration
	// ServerSide says that Helm 4 applied it server-side.
	ServerSide bool
	// Holder is the run that left it pending, if its lease says so.
	Holder     string
	HolderDead bool
}

// RecordFacts describe the record in which the new revision will be stored.
type RecordFacts struct {
	DryRun release.DryRunResult
	// Kind is Secret or ConfigMap.
	Kind string
	// Added is how many more records the release will have. It may be negative.
	Added int
	// Size is the record's size in bytes, if it is anywhere near the limit.
	Size  int
	Files []FileSize
}

// FileSize is the size of one file of a chart.
type FileSize struct {
	Name  string
	Bytes int
}

// Role is why a release has an object.
type Role int

// The roles of an object.
const (
	// RoleMember is for what the release's manifest holds, or held.
	RoleMember Role = iota
	// RoleCRD is for the chart's crds folder, which no release owns.
	RoleCRD
	// RoleNamespace is for a namespace that is made for the release.
	RoleNamespace
	RoleHook
)

// ObjectFacts are what is known of one object.
type ObjectFacts struct {
	release.Ref
	Role Role
	// Templates are the files that produce the object.
	Templates []string
	// Event is when a hook runs.
	Event string
	// Lingers says that a hook's object stays once it has succeeded.
	Lingers bool
	// DeletedAfter says that it is deleted once it has succeeded, or once it has failed.
	DeletedAfter bool
	// Displaced is the live object that is deleted to make room for a hook.
	Displaced map[string]any
	// Stranger says whose that object is, unless it is this release's.
	Stranger string

	// Stored, Desired and Live are the object in the release's records, in the
	// wanted state and in the cluster. Each is nil where it does not exist.
	Stored, Desired, Live map[string]any
	// Next is the object as it will be sent: Desired, merged into Live.
	Next map[string]any
	// Admitted is what the dry run made of a workload, a claim or a Service.
	Admitted map[string]any
	// Terminating is the object of that name which is being deleted. It does not count as Live.
	Terminating map[string]any
	// Stray says that the revision which made it is no longer in the history.
	Stray bool
	// Tentative says that only revisions that did not succeed have stored it.
	Tentative bool
	// Unreadable says that Live may not be read, and that Stored stands in for it.
	Unreadable bool
	// Unserved says that the cluster lacks the object's API; ServedAs lists the
	// API versions in which it does have that kind.
	Unserved bool
	ServedAs []string
	// RemovedAPI is the API version in the records, if the cluster lacks it.
	RemovedAPI string

	// Changes lead from Live to what the object will become.
	Changes []diff.Change
	Drift   []Drift
	// Generated is how Desired differs between two renders of the same input.
	Generated []diff.Change
	// Sensitive are the fields that hold a sensitive variable.
	Sensitive []diff.Path
	// Autoscaled says that an autoscaler decides spec.replicas.
	Autoscaled bool

	// Ignored are the fields that the chart changes, and ignoreFields keeps.
	Ignored []diff.Path
	// Retained are the fields that the chart drops, and the server keeps all the same.
	Retained []diff.Path
	// Write is set by AssignWrites, if writing the object may destroy something.
	Write *Write

	DryRun release.DryRunResult
	// Replacement is the dry run of deleting and creating it, if it is immutable.
	Replacement release.DryRunResult
	// PodDryRun is set if one of its pods was tried.
	PodDryRun *PodDryRun
	// Running are the pods of a workload that changes under a quota. It is nil if they are not known.
	Running *corev1.PodList
}

// Drift is a field that is not as the release left it.
type Drift struct {
	Path    diff.Path
	Manager string
}

// Writes reports whether the object will be created or changed.
func (o *ObjectFacts) Writes() bool {
	return o.Desired != nil && (o.Live == nil || len(o.Changes) > 0)
}

// Dropped reports whether the object exists and the release no longer wants it.
func (o *ObjectFacts) Dropped() bool { return o.Desired == nil && o.Live != nil }

// LeavesAlone reports whether the policy keeps an object that differs from being written.
func (f *Facts) LeavesAlone(o *ObjectFacts) bool {
	return o.Role == RoleCRD && o.Live != nil && f.Policy.CRDs != release.CRDsUpdate ||
		o.Role == RoleMember && f.State.KeepsRevision() && f.Policy.Drift == release.DriftReport
}
