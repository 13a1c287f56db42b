// Package apply carries out the approved work on one release: its writes, hooks and
// waits, and the checks that the plan still holds.
package apply

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Work is all that it takes to apply one release: the exact bytes, secrets and all.
type Work struct {
	helm.Operation

	// Prerequisites are written before the record and the hooks, Steps after them,
	// and PodsToRestart last.
	Prerequisites, Steps, PodsToRestart []*Step

	// HasHooks says that any hook runs.
	HasHooks bool
	// LeftHooks are hooks that replace an object though their policy does not say so:
	// one that an unfinished run left behind, or a member until now.
	LeftHooks []release.Ref
	// Displaced holds, for each hook that replaces an object of its name, the
	// deletion of that object. Its Action is empty if there is none, Keep if the
	// hook must not run, and Update for a CRD, which the hook changes in place.
	Displaced []*Step

	// Inputs are what its render read.
	Inputs []target.Input
	// Programs holds the digest of each file that its commands run, by its path. That is "" for
	// one that was not there.
	Programs map[string]string
	// AfterPrepare says that the run has executed Prepare commands since it checked the work.
	AfterPrepare bool
	// Consent is what it may destroy.
	Consent plan.Consent
	// DeadLease is the version of a lease whose holder was found dead.
	DeadLease string
	// ServerSide marks a repair of what Helm 4 applied server-side.
	ServerSide bool
	Before     Before
}

// Before is what an undo goes back to.
type Before struct {
	// Deployed is the revision in use, or 0 if none was.
	Deployed int
	// Members are the objects that were there, and Adopted those of them that were
	// not the release's.
	Members []release.Key
	Adopted []Adoption
}

// An Adoption is an object that is taken over, with the marks that it had.
type Adoption struct {
	release.Key
	Owner     release.ID
	ManagedBy string
	// Hook holds the events of the hook that made it, if one did.
	Hook string
}

// A Step is the write of one object.
type Step struct {
	release.Ref
	// Action is empty for an object that needs no write.
	Action plan.ObjectAction
	// Stored holds the object as of each recent revision.
	Stored  []map[string]any
	Desired map[string]any
	Ignored []diff.Path
	Replace bool

	// UID and Changes identify the object and the write that were approved.
	UID        types.UID
	Changes    string
	Autoscaled bool
	// Shared marks what other releases may write too, and Unreadable what the
	// user may not read.
	Shared, Unreadable bool
	// Excused is the refusal of its dry run, which earlier writes will lift.
	Excused string
	// NewSchema says that its CRD is written first.
	NewSchema bool
	// Destructive says that other objects may go because of the write.
	Destructive bool

	// Only an undo has these. Retains says that a StatefulSet keeps its claims, and
	// HandBack whose a kept object was.
	Retains  bool
	HandBack *Adoption
}

// Merge returns what the step makes of a live object.
func (s *Step) Merge(live map[string]any) *merge.Result {
	return merge.Merge(merge.Input{
		Stored: s.Stored, Desired: s.Desired, Live: live, Ignored: s.Ignored, Replace: s.Replace,
	})
}

// Digest identifies the field changes of a merge.
func (s *Step) Digest(merged *merge.Result) string {
	return target.Digest(slices.DeleteFunc(append([]diff.Change{}, merged.Estimate()...), func(c diff.Change) bool {
		return s.Autoscaled && c.Path.Is(plan.Replicas)
	}))
}

// A Refusal is why a release must not be applied. Nothing of it was written.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Refused reports whether an error says that nothing of a release was written.
func Refused(err error) bool {
	_, refused := errors.AsType[Refusal](err)
	return refused || errors.Is(err, helm.ErrOvertaken)
}
