package planner

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/apply"
	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Request asks for a plan.
type Request struct {
	Goals []Goal
	// Charts loads their charts.
	Charts *charts.Loader
	// Namespaces, Ownership and Commit are the manifest's. Commit is asked only for a
	// new revision of a chart.
	Namespaces map[string]release.Namespace
	Ownership  Ownership
	Commit     func() string

	// Redeploy upgrades releases that have not changed.
	Redeploy bool
	// Recover goes on from a revision that was left pending.
	Recover Recovery
	// NoPreflight makes no dry runs.
	NoPreflight bool
	// Prepared says that the goals' Prepare commands have run already.
	Prepared bool
	// PlanOnly says that the user did not ask to apply.
	PlanOnly bool
	// Preview says that the plan is only printed. Its proposal has no work, so nothing can apply or save it.
	Preview bool
	Allow   []release.Allowance
	// Concurrency is how many releases are planned at once.
	Concurrency int

	// Undo is what the run made that the goals take back, if they do.
	Undo *plan.Footprint

	// noWait says that nothing will be applied, so that no answer is worth a wait.
	noWait bool
}

// A Recovery is the user's word that the run of a pending revision has died.
type Recovery struct {
	// Any is for whichever revision is pending.
	Any bool
	// Revision is for just the one that the user saw. A later one may be another run's, and alive.
	Revision int
}

func (r Recovery) covers(revision int) bool { return r.Any || r.Revision > 0 && r.Revision == revision }

func (r *Request) commit() string {
	if r.Commit == nil {
		return ""
	}
	return r.Commit()
}

// Reverting returns the request that brings back a revision of one release, with the options
// that it has in this one.
func (r Request) Reverting(id release.ID, to int) Request {
	spec := release.Spec{ID: id, Options: release.DefaultOptions()}
	if i := slices.IndexFunc(r.Goals, func(g Goal) bool { return g.ID == id }); i >= 0 {
		spec = r.Goals[i].Spec
	}
	spec.OneOff, spec.RecordLabels = nil, nil
	r.Goals = []Goal{{Spec: spec, Intent: Revert, RevertTo: to}}
	r.Ownership.Listed = nil
	return r
}

// An Intent says what is to be done with a release.
type Intent int

// The intents of a goal.
const (
	// Converge makes it what its Spec describes, which may be absent.
	Converge Intent = iota
	// Revert brings back an earlier revision.
	Revert
	// Test runs the tests of its newest revision.
	Test
	// Repair puts the objects of its deployed revision back.
	Repair
)

// A Goal is what is wanted for a release.
type Goal struct {
	release.Spec
	Intent Intent
	// RevertTo is the revision to bring back. 0 means the last earlier one that succeeded.
	RevertTo int
	// Expected says that the user takes the release to be installed.
	Expected bool

	// orphan marks a release that the manifest wrote and no longer lists.
	orphan bool
	// undoes is the work that the goal takes back, if any.
	undoes *apply.Work
}

// rendersChart reports whether the goal is what a chart gives.
func (g Goal) rendersChart() bool { return !g.Absent && g.Intent == Converge }

// commands returns those of the goal, if it is to become what its source describes.
func (g Goal) commands(prepared bool) []release.Command {
	if g.Intent != Converge || g.undoes != nil || g.OneOff != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(g.Commands), func(c release.Command) bool {
		return prepared && c.When == release.Prepare
	})
}

// Undoing returns the goal that takes work back. A repair has nothing to take
// back, and an uninstall that kept no history has nothing to go back to.
func Undoing(w *apply.Work) (_ Goal, possible bool) {
	g := Goal{Spec: w.Spec, RevertTo: w.Before.Deployed, undoes: w}
	if g.Absent = g.RevertTo == 0; !g.Absent {
		g.Intent = Revert
	}
	g.OneOff, g.RecordLabels = nil, nil
	g.KeepHistory = w.Head.Revision > 0 // It is not the run's to delete.
	// These describe the way there, and an undo must leave neither more nor less than it found.
	g.Description, g.KeepResources, g.CleanupOnFail, g.TakeOwnership = "", false, false, false
	if w.Action == plan.Uninstall { // It has replaced nothing, and restarted nothing.
		g.ForceReplace, g.RecreatePods = false, false
	}
	return g, w.Action.MakesRevision() || w.Action == plan.Uninstall && w.KeepHistory && !g.Absent
}
