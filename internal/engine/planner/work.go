package planner

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/apply"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// work returns what applying the release takes, as the plan shows it.
func (r *planned) work(shown *plan.Release) *apply.Work {
	spec := r.goal.Spec
	spec.Options, spec.Needs, spec.Commands = r.Policy.Options, r.Needs, r.DueCommands()
	if r.request.NoPreflight { // Its undo's dry runs may be refused where the writes are not.
		spec.Allow = append(slices.Clip(spec.Allow), release.Allowance(plan.CodeRejected))
	}
	steps := r.steps(shown)
	w := &apply.Work{
		Operation:     helm.Operation{Spec: spec, Action: shown.Action, Head: r.history.Head(), Restores: r.Restores},
		Prerequisites: steps[:len(r.prerequisites)],
		Steps:         steps[len(r.prerequisites):],
		HasHooks:      len(r.Hooks) > 0,
		Displaced:     displacements(r.observation.hooks),
		Inputs:        r.inputs,
		Programs:      apply.ProgramsOf(spec.Commands),
		Consent:       plan.Consent{Losses: r.Losses(), DataLoss: shown.LosesData(), Undo: r.Undo},
		DeadLease:     r.deadLease,
		ServerSide:    shown.Action == plan.Repair && r.head.ServerSide,
		Before:        r.before(),
	}
	for _, pod := range r.pods {
		w.PodsToRestart = append(w.PodsToRestart, &apply.Step{Ref: pod.Ref, Action: plan.Delete, UID: pod.uid})
	}
	if r.revision == nil {
		return w
	}
	w.Draft = r.revision.Record
	for _, run := range hookRuns(r.revision, shown.Action, spec.Options, spec.Tests) {
		for _, document := range run.Documents {
			replaces := func(hook *object) bool { return hook.replace && hook.Key() == r.known.locate(document.Ref).Key() }
			if !run.Replaces() && slices.ContainsFunc(r.observation.hooks, replaces) {
				w.LeftHooks = append(w.LeftHooks, release.Ref{Kind: document.Kind, Name: document.Name})
			}
		}
	}
	return w
}

func (r *planned) steps(shown *plan.Release) []*apply.Step {
	objects := r.objects()
	steps := make([]*apply.Step, len(objects))
	for i, o := range objects {
		steps[i] = &apply.Step{
			Ref:         o.Ref,
			Stored:      o.versions,
			Desired:     o.Desired,
			Ignored:     o.ignored,
			Replace:     o.replace,
			UID:         o.uid,
			Autoscaled:  o.Autoscaled,
			NewSchema:   o.newSchema,
			Unreadable:  o.Unreadable,
			Shared:      o.Role != plan.RoleMember || o.Is("", "Namespace") && o.Live == nil,
			Destructive: o.Write != nil,
			Retains:     o.Write != nil && o.Write.Retains,
		}
		if o.merged != nil {
			steps[i].Changes = steps[i].Digest(o.merged)
		}
	}
	for _, o := range shown.Objects {
		step := steps[o.Index]
		step.Action, step.NewSchema = o.Action, step.NewSchema || o.AwaitsKind
		if refusal := objects[o.Index].DryRun.Refusal; o.Excused && !refusal.Immutable() {
			step.Excused = refusal.Gist()
		}
		if o.Reason == plan.ReasonSpared && r.goal.undoes != nil {
			adopted := r.goal.undoes.Before.Adopted
			if i := slices.IndexFunc(adopted, func(was apply.Adoption) bool { return was.Key == step.Key() }); i >= 0 {
				step.HandBack = &adopted[i]
			}
		}
	}
	return steps
}

// displacements returns the steps that make room for hooks.
func displacements(hooks []*object) []*apply.Step {
	var steps []*apply.Step
	for _, hook := range hooks {
		s := &apply.Step{Ref: hook.Ref, UID: hook.uid, Unreadable: hook.Unreadable}
		switch {
		case hook.Write.HeldBack():
			s.Action = plan.Keep
		case hook.Displaced != nil:
			s.Action = plan.Delete
		case hook.merged != nil:
			s.Action, s.Stored, s.Desired = plan.Update, hook.versions, hook.Desired
		case !hook.replace:
			continue
		}
		steps = append(steps, s)
	}
	return steps
}

// before returns what an undo goes back to.
func (r *planned) before() (b apply.Before) {
	if r.situation.Succeeded {
		b.Deployed = r.history.Base().Number
	}
	for _, o := range r.objects() {
		if o.Role != plan.RoleMember || o.Live == nil {
			continue
		}
		b.Members = append(b.Members, o.Key())
		if owner, _ := release.Owner(o.Live); o.Desired != nil && owner != r.ID {
			b.Adopted = append(b.Adopted, apply.Adoption{
				Key:       o.Key(),
				Owner:     owner,
				ManagedBy: release.Text(o.Live, "metadata", "labels", release.ManagedByLabel),
				Hook:      release.Text(o.Live, "metadata", "annotations", release.HookAnnotation),
			})
		}
	}
	return b
}
