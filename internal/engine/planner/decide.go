package planner

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/kubectlrelease/kubectl-release/internal/plan/notes"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A draft is what is decided for a release.
type draft struct {
	// Facts lack what observe finds.
	plan.Facts
	situation plan.Situation
	// revision is the one to store, to uninstall or to repair, if any.
	revision *helm.Revision
	// crds are the objects of its chart's crds folders.
	crds  []*object
	kinds kinds
	// deployed is set if the deployed revision's objects stay, which had to be observed to tell.
	deployed *membership
	// inputs are what its render read of the cluster.
	inputs          []target.Input
	sensitiveFields []helm.SensitiveField
	// rendering is what a new revision was rendered from, and generated how two such renders differ.
	rendering *rendering
	generated plan.Differences
}

// decide names the release's state, and drafts the revision that it calls for.
func decide(ctx context.Context, s *subject) (d draft, err error) {
	d = newDraft(s)
	switch state := d.situation.State(); {
	case s.goal.Intent == Test:
		d, err = draftTest(s, d)
	case s.goal.Intent == Repair:
		d, err = draftRepair(ctx, s, d)
	case state == plan.ToRevert:
		d, err = draftRollback(ctx, s, d)
	case state == plan.Unwanted:
		d.revision = s.history.Recent[0]
		if s.goal.undoes != nil {
			d.Lasting = lasting(s.history, 0)
		}
	case state == plan.Missing, state == plan.Outdated: // Unless its chart shows otherwise.
		d, err = draftFromChart(ctx, s, d)
	}
	d.State = d.situation.State()
	// Only a new render is tested as part of an apply.
	d.Policy.Test = d.Policy.Test && d.rendering != nil
	for _, command := range d.DueCommands() {
		err = cmp.Or(err, command.Fault)
	}
	return d, err
}

// newDraft returns what is known from the goal and the history alone.
func newDraft(s *subject) draft {
	goal, base := s.goal, s.history.Base()
	d := draft{
		Facts: plan.Facts{
			ID:        goal.ID,
			Orphan:    goal.orphan,
			Expected:  goal.Expected,
			Head:      s.head,
			Commands:  goal.commands(s.request.Prepared),
			Sensitive: s.declared,
			Undo:      s.request.Undo,
			Policy: plan.Policy{
				Options: goal.Options, Recover: s.request.Recover.covers(s.head.Revision), PlanOnly: s.request.PlanOnly,
			},
		},
		situation: plan.Situation{
			Remove:    goal.Absent,
			Revert:    goal.Intent == Revert,
			Test:      goal.Intent == Test,
			Orphan:    s.leftAlone(),
			Installed: base != nil,
			Succeeded: !s.history.NeedsInstall(),
		},
		kinds: kindsFor(s),
	}
	d.Policy.Allow = slices.Concat(goal.Allow, s.request.Allow)
	for _, need := range s.needs {
		d.Needs = append(d.Needs, need.ID)
	}
	for _, r := range s.history.Recent {
		d.sensitiveFields = append(d.sensitiveFields, r.Stamp.SensitiveFields...)
	}
	if base != nil {
		d.OldValues, d.Chart = base.Values, plan.ChartChange(&base.Revision, nil)
		d.OtherOwner, d.ForgottenEnvironment = otherOwners(s)
	}
	if goal.OneOff != nil {
		d.OneOff, d.Manifest = goal.OneOff, manifestOf(s)
	}
	if undone := goal.undoes; undone != nil {
		d.Policy.Spare = undone.Before.Members
		written := undone.Head.Revision
		if undone.Action.MakesRevision() {
			written++
		}
		d.situation.NothingToUndo = s.head.Revision != written
		d.situation.Overtaken = s.head.Revision != written && s.head.Revision != undone.Head.Revision
	}
	return d
}

// aimedAt returns the draft with the chart and the values that it shows as wanted.
func (d draft) aimedAt(from *helm.Revision, wanted *release.Revision) draft {
	d.NewValues, d.Chart = wanted.Values, plan.ChartChange(nil, wanted)
	if from != nil {
		d.OldValues, d.Chart = from.Values, plan.ChartChange(&from.Revision, wanted)
	}
	return d
}

// deferred returns the draft of a release that cannot be planned yet.
func (d draft) deferred(reason string) draft {
	d.situation.Waiting, d.DeferredBy, d.crds = true, reason, nil
	return d
}

// draftFromChart drafts the revision that the chart gives, unless that is the deployed one.
func draftFromChart(ctx context.Context, s *subject, d draft) (draft, error) {
	for _, need := range s.needs {
		if need.State == plan.Waiting {
			return d.deferred("It needs " + need.ID.String() + ", which is deferred"), nil
		}
	}
	r := newRendering(s, d.kinds, newLookups(ctx, s, d.kinds))
	d, err := r.prepare(ctx, d)
	if err == nil {
		deployed := sync.OnceValues(func() (*membership, error) { return observeDeployed(ctx, s, d) })
		if d.situation.Succeeded {
			if proof := r.proveUnchanged(deployed); proof != nil {
				kept, err := draftUnchanged(proof, d, deployed)
				if err == nil {
					kept, err = draftRepeated(ctx, s, kept)
				}
				if d.Redone = kept.Redone; d.Redone == "" {
					return kept, err
				}
			}
		}
		err = r.render()
	}
	if reason := r.whyDeferred(err != nil); reason != "" {
		return d.deferred(reason), nil
	}
	if err != nil {
		return d, err
	}
	return draftRevision(r, d)
}

// draftUnchanged keeps the deployed revision. If its stamp is out of date, it drafts one
// that differs only in that. This renders nothing and runs no hook, so it rotates nothing.
func draftUnchanged(r *rendering, d draft, observed func() (*membership, error)) (_ draft, err error) {
	if d.deployed, err = observed(); err != nil {
		return d, err
	}
	d.revision, d.inputs = r.history.Base(), r.inputs()
	d.NewSettings = outdatedSettings(d.revision.Stamp, r.stamp)
	d.situation.Unchanged, d.situation.NewSettings = true, len(d.NewSettings) > 0
	if !d.situation.NewSettings && !d.deployed.hasChange(func(diff.Change) bool { return true }) {
		return d, nil
	}
	derived := r.traceDeployed() // Its stamp may not say what its chart made of the secrets.
	if !d.situation.NewSettings {
		return d, nil
	}

	if d.Policy.Drift != release.DriftRepair {
		d.deployed = &membership{kinds: d.deployed.kinds}
	}
	d.Policy.NoHooks, d.Policy.RecreatePods = true, false
	stamp := d.revision.Stamp
	stamp.Settings, stamp.Needs = r.stamp.Settings, r.stamp.Needs
	stamp.Commit, stamp.OneOff = cmp.Or(r.request.commit(), stamp.Commit), r.stamp.OneOff
	stamp.Sensitive, stamp.SensitiveFields = r.stamp.Sensitive, r.stamp.SensitiveFields
	stamp.Derived = helm.ExcerptsOf(d.revision.Record, derived)
	d.revision, err = d.revision.Stamped(stamp)
	return d, err
}

// draftRevision makes the render the wanted revision.
func draftRevision(r *rendering, d draft) (_ draft, err error) {
	var stored *helm.Chart
	if d.situation.Succeeded {
		stored = r.history.Base().Record.Chart
	}
	chart, path := r.input.Chart, r.goal.Chart.Path // The facts must not keep the whole rendering alive.
	d.Defaults = helm.DefaultsOf(stored, chart)
	d.Vocabulary = sync.OnceValue(func() *plan.Vocabulary { return helm.Vocabulary(chart) })
	d.ChartNotes = func() notes.Sources { return helm.NotesOf(chart, path) }
	d.rendering, d.inputs, d.generated = r, r.inputs(), r.generated()
	d.DeadValues = r.deadValues(d)

	stamp := r.stamp
	stamp.Commit, stamp.Pinned = r.request.commit(), r.pinnedToStamp()
	stamp.Derived = helm.ExcerptsOf(r.output.Record, r.tracer.LearnOutput(r.output))
	r.tracer = nil // It holds a whole render, and the rendering lasts as long as the plan.
	d.revision, err = r.revision.Stamped(stamp)
	return d, err
}
