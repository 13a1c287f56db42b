package engine

import (
	"slices"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Proposal is a plan with the exact bytes that applying it will send. Those
// hold secrets, and stay private.
type Proposal struct {
	engine *Engine
	plan   *plan.Plan
	jobs   []*job
	// reverse applies each release before those that it needs.
	reverse bool
	// planners are those that made it, unless it was saved.
	planners []*planner
}

// Plan returns what there is to review.
func (p *Proposal) Plan() *plan.Plan { return p.plan }

// A job is all that it takes to apply one release. Its JSON is part of the format
// of saved plans.
type job struct {
	helm.Operation
	ServiceAccount string             `json:"serviceAccount"`
	Wait           bool               `json:"wait"`
	WaitForJobs    bool               `json:"waitForJobs"`
	WaitFor        []manifest.WaitFor `json:"waitFor"`
	Timeout        time.Duration      `json:"timeout"`
	Atomic         bool               `json:"atomic"`
	CleanupOnFail  bool               `json:"cleanupOnFail"`

	// Prerequisites are written before the record and the hooks, Steps after
	// them, and DoomedPods last.
	Prerequisites []*step `json:"prerequisites"`
	Steps         []*step `json:"steps"`
	DoomedPods    []*step `json:"doomedPods"`

	// LeftHooks are hooks whose objects an unfinished run may have left behind.
	LeftHooks []release.Ref `json:"leftHooks"`
	// Displaced holds, for each hook that replaces an object of its name, the
	// deletion of that object. Its Action is empty if there is none, and Keep if the
	// hook must not run.
	Displaced []*step      `json:"displaced"`
	Losses    *plan.Losses `json:"losses"`

	Inputs    []clusterInput `json:"inputs"`
	DeadLease string         `json:"deadLease"`
	// ServerSide marks a repair of what Helm 4 applied server-side.
	ServerSide bool    `json:"serverSide"`
	Undo       undoing `json:"undo"`

	// wrote says that applying it has changed the release's history.
	wrote bool
	// losesData says that its plan has a data-loss finding.
	losesData bool
	// peers are the releases of its run.
	peers []release.ID
	// footprint is what applying it made, and undone that of the run that it takes back.
	footprint plan.Footprint
	undone    *plan.Footprint
}

// size is a measure of how long it takes.
func (j *job) size() int {
	if j.Draft == nil {
		return 0
	}
	return len(j.Draft.Manifest)
}

// A step is the write of one object.
type step struct {
	release.Ref
	// Action is empty for an object that needs no write.
	Action  plan.ObjectAction `json:"action"`
	Stored  []map[string]any  `json:"stored"`
	Desired map[string]any    `json:"desired"`
	Ignored []diff.Path       `json:"ignored"`
	Replace bool              `json:"replace"`

	// UID and Changes identify the object and the write that were approved.
	UID        string `json:"uid"`
	Changes    string `json:"changes"`
	Autoscaled bool   `json:"autoscaled"`
	// Shared marks what other releases may write too, and Unreadable what the
	// user may not read.
	Shared     bool `json:"shared"`
	Unreadable bool `json:"unreadable"`
	// Excused is the refusal of its dry run, which earlier writes will lift.
	Excused string `json:"excused"`
	// NewSchema says that its CRD is written first.
	NewSchema bool `json:"newSchema"`
	// Destructive says that other objects may go because of the write.
	Destructive bool `json:"destructive"`

	// Only an undo has these, and an undo is never saved. Retains says that a
	// StatefulSet keeps its claims, and HandBack whose a kept object was.
	Retains  bool      `json:"-"`
	HandBack *adoption `json:"-"`
}

func (e *Engine) propose(built *plan.Plan, planners []*planner) *Proposal {
	proposal := &Proposal{engine: e, plan: built}
	for i, p := range planners {
		proposal.jobs = append(proposal.jobs, p.job(&built.Releases[i]))
	}
	return proposal
}

func (p *planner) job(planned *plan.Release) *job {
	if planned.Action == plan.None {
		return &job{Operation: helm.Operation{ID: planned.ID, Action: plan.None}}
	}
	o, steps := &p.goal.Options, newSteps(p.objects(), planned)
	j := &job{
		Operation: helm.Operation{
			ID: planned.ID, Action: planned.Action, Head: p.history.Head(), Draft: p.draft, Restores: p.facts.Restores,
			MaxHistory: o.MaxHistory, NoHooks: o.NoHooks, KeepHistory: o.KeepHistory, Description: o.Description,
		},
		ServiceAccount: o.ImpersonateServiceAccount, Timeout: time.Duration(o.Timeout), CleanupOnFail: o.CleanupOnFail,
		Wait: o.Wait || o.Atomic || o.WaitForJobs, WaitForJobs: o.WaitForJobs,
		Atomic:        o.Atomic && (planned.Action == plan.Install || planned.Action == plan.Upgrade),
		Prerequisites: steps[:len(p.prerequisites)], Steps: steps[len(p.prerequisites):],
		Inputs: p.inputs, DeadLease: p.deadLease, Undo: p.undoing(),
		Losses: p.facts.Losses(), undone: p.request.undo,
		Displaced:  p.displaced(),
		ServerSide: planned.Action == plan.Repair && p.facts.Head.ServerSide,
	}
	if undone := p.goal.undoes; undone != nil {
		undone.Undo.handBack(steps, planned)
	}
	// An earlier revision may not have what the manifest waits for today.
	if planned.Action != plan.Uninstall && planned.Action != plan.Rollback {
		j.WaitFor = o.WaitFor
	}
	if planned.Action.MakesRevision() || planned.Action == plan.Uninstall {
		for _, run := range j.HookRuns() {
			if !run.Replaces() && p.history.LeftBehind(run.Hook) {
				j.LeftHooks = append(j.LeftHooks, release.Ref{Kind: run.Kind, Name: run.Name})
			}
		}
	}
	for _, pod := range p.doomedPods {
		j.DoomedPods = append(j.DoomedPods, &step{Ref: pod.Ref, Action: plan.Delete, UID: pod.uid})
	}
	return j
}

func newSteps(objects []*object, planned *plan.Release) []*step {
	steps := make([]*step, len(objects))
	for i, o := range objects {
		steps[i] = &step{
			Ref: o.Ref, Stored: o.versions, Desired: o.Desired, Ignored: o.ignored, Replace: o.replace,
			UID: o.uid, Autoscaled: o.Autoscaled, NewSchema: o.newSchema, Unreadable: o.Unreadable,
			Shared:      o.Role != plan.RoleMember || o.Is("", "Namespace") && o.Live == nil,
			Destructive: o.Write != nil, Retains: o.Write != nil && o.Write.Retains,
		}
		if o.merged != nil {
			steps[i].Changes = steps[i].digest(o.merged)
		}
	}
	for _, o := range planned.Objects {
		steps[o.Index].Action = o.Action
		if refusal := objects[o.Index].Trial.Refusal; o.Excused && !refusal.Immutable() {
			steps[o.Index].Excused = refusal.Message
		}
	}
	return steps
}

func (s *step) merge(live map[string]any) *merge.Result {
	return merge.Merge(merge.Input{Stored: s.Stored, Desired: s.Desired, Live: live, Ignored: s.Ignored, Replace: s.Replace})
}

// digest identifies the field changes of a merge.
func (s *step) digest(merged *merge.Result) string {
	return digest(slices.DeleteFunc(append([]diff.Change{}, merged.Estimate()...), func(c diff.Change) bool {
		return s.Autoscaled && c.Path.Is(plan.Replicas)
	}))
}
