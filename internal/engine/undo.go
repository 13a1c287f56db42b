package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// An undoing says how to take a job back.
type undoing struct {
	// RevertTo is the revision that was deployed before, or 0 if none was.
	RevertTo int `json:"revertTo"`
	// Spare lists the objects of the release that were there before.
	Spare []release.Key `json:"spare"`
	// Adopted holds those of them that were not the release's.
	Adopted      []adoption            `json:"adopted"`
	Needs        []release.ID          `json:"needs"`
	IgnoreFields []manifest.IgnoreRule `json:"ignoreFields"`
	Recreate     bool                  `json:"recreate"`
	// Allow is what let the job through, and so may be needed on the way back.
	Allow []plan.Allowance `json:"allow"`
}

func (p *planner) undoing() undoing {
	u := undoing{Needs: p.facts.Needs, IgnoreFields: p.goal.IgnoreFields, Recreate: p.facts.Policy.RecreateImmutable, Allow: p.facts.Policy.Allow}
	if p.request.NoPreflight { // Its dry runs may be refused where the writes are not.
		u.Allow = append(slices.Clip(u.Allow), plan.Allowance(plan.CodeRejected))
	}
	if p.history.Base() != nil && !p.history.NeedsInstall() {
		u.RevertTo = p.history.Base().Version
	}
	for _, o := range p.objects() {
		if o.Role != plan.RoleMember || o.Live == nil {
			continue
		}
		u.Spare = append(u.Spare, o.Key())
		if was := adoptionOf(o); o.Desired != nil && was.Owner != p.facts.ID {
			u.Adopted = append(u.Adopted, was)
		}
	}
	return u
}

// handBack makes the steps of an undo return what the job adopted.
func (u undoing) handBack(steps []*step, planned *plan.Release) {
	for _, o := range planned.Objects {
		s := steps[o.Index]
		i := slices.IndexFunc(u.Adopted, func(was adoption) bool { return was.Key == s.Key() })
		if i >= 0 && o.Reason == plan.ReasonSpared {
			s.HandBack = &u.Adopted[i]
		}
	}
}

// lastRevision returns the newest revision once the job has written.
func (j *job) lastRevision() int {
	if j.Action.MakesRevision() {
		return j.Head.Revision + 1
	}
	return j.Head.Revision
}

// undoGoal returns the goal that takes a job back. A repair has nothing to take
// back, and an uninstall that kept no history has nothing to go back to.
func (j *job) undoGoal() (_ Goal, possible bool) {
	release := manifest.Release{Name: j.Name, State: manifest.Absent, After: j.Undo.Needs}
	release.Defaults = manifest.Defaults{Namespace: j.Namespace, Options: manifest.DefaultOptions()}
	o := &release.Options
	o.Wait, o.WaitForJobs, o.Timeout, o.MaxHistory, o.NoHooks = j.Wait, j.WaitForJobs, manifest.Duration(j.Timeout), j.MaxHistory, j.NoHooks
	o.ImpersonateServiceAccount, o.IgnoreFields = j.ServiceAccount, j.Undo.IgnoreFields
	o.KeepHistory = j.Head.Revision > 0 // It is not the run's to delete.
	if j.Undo.Recreate {
		o.OnImmutable = manifest.ImmutableRecreate
	}
	o.Allow = j.Undo.Allow
	goal := Goal{Release: release, Revert: j.Undo.RevertTo > 0, RevertTo: j.Undo.RevertTo, undoes: j}
	return goal, j.Action.MakesRevision() || j.Action == plan.Uninstall && j.KeepHistory && goal.Revert
}

// PlanUndo plans taking back what the rounds of a run wrote, last first.
func (e *Engine) PlanUndo(ctx context.Context, rounds []*Proposal, progress func(plan.Event)) (*Proposal, error) {
	request := Request{undo: &plan.Footprint{}}
	var lost []plan.Release
	for _, round := range rounds {
		earlier := request.Goals
		for _, j := range round.jobs {
			switch goal, possible := j.undoGoal(); {
			case !j.wrote, slices.ContainsFunc(earlier, func(g Goal) bool { return g.ID() == j.ID }):
			case possible:
				for _, before := range earlier {
					goal.After = append(slices.Clip(goal.After), before.ID())
				}
				request.Goals = append(request.Goals, goal)
				*request.undo = request.undo.With(j.footprint)
			case j.Action == plan.Uninstall:
				lost = append(lost, plan.Lost(j.ID))
			}
		}
	}
	undo, err := e.Plan(ctx, request, progress)
	if err == nil {
		undo.plan.Releases = append(undo.plan.Releases, lost...)
	}
	return undo, err
}

// undoAtomically takes a failed job back, and says how that went.
func (r *run) undoAtomically(ctx context.Context, j *job) string {
	goal, _ := j.undoGoal()
	undo, err := r.engine.Plan(ctx, Request{Goals: []Goal{goal}, undo: &j.footprint}, func(plan.Event) {})
	if err != nil {
		return fmt.Sprintf("It could not be undone: %v", err)
	}
	if len(undo.plan.Changed()) == 0 {
		return "It was not undone: its revision is not the newest."
	}
	outcome := undo.Apply(ctx, plan.Approval{Releases: []release.ID{j.ID}}, func(event plan.Event) {
		if event.Stage == plan.Working {
			r.progress(event)
		}
	})
	if outcome[0].Stage != plan.Applied {
		return "It could not be undone: " + outcome[0].Message
	}
	j.wrote = false
	done := "It was uninstalled, since it is atomic."
	if goal.Revert {
		done = fmt.Sprintf("It was rolled back to revision %d, since it is atomic.", goal.RevertTo)
	}
	return strings.TrimSpace(done + "\n" + outcome[0].Message)
}
