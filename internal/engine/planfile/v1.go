package planfile

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectlrelease/kubectl-release/internal/engine/apply"
	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// These types are version 1 of the format. A key may be added, and none renamed or dropped.
// The types of other packages in them are formats too, such as the plan of -o json and Helm's
// record. A test holds the keys of all.
type fileV1 struct {
	Cluster cluster.Identity `json:"cluster"`
	Driver  string           `json:"driver"`
	Plan    *plan.Plan       `json:"plan"`
	Jobs    []*jobV1         `json:"jobs"`
	Secrets []mask.Known     `json:"secrets"`
	Lists   []listV1         `json:"lists,omitempty"`
}

// A listV1 is a plan.List, which the plan's own JSON lacks.
type listV1 struct {
	// First counts the fields of objects and hooks that come before its own.
	First  int       `json:"first"`
	Fields int       `json:"fields"`
	Path   diff.Path `json:"path"`
	Items  []any     `json:"items"`
}

type jobV1 struct {
	release.ID
	Action   plan.Action  `json:"action"`
	Head     headV1       `json:"head"`
	Draft    *helm.Record `json:"draft"`
	Restores int          `json:"restores"`

	Helm           release.HelmVersion `json:"helm,omitempty"`
	MaxHistory     int                 `json:"maxHistory"`
	NoHooks        bool                `json:"noHooks"`
	KeepHistory    bool                `json:"keepHistory"`
	Description    string              `json:"description"`
	ServiceAccount string              `json:"serviceAccount"`
	Wait           bool                `json:"wait"`
	WaitForJobs    bool                `json:"waitForJobs"`
	WaitFor        []release.WaitFor   `json:"waitFor"`
	Timeout        time.Duration       `json:"timeout"`
	Atomic         bool                `json:"atomic"`
	CleanupOnFail  bool                `json:"cleanupOnFail"`
	HideNotes      bool                `json:"hideNotes,omitempty"`
	Test           bool                `json:"test,omitempty"`

	Prerequisites []*stepV1     `json:"prerequisites"`
	Steps         []*stepV1     `json:"steps"`
	PodsToRestart []*stepV1     `json:"doomedPods"`
	Displaced     []*stepV1     `json:"displaced"`
	LeftHooks     []release.Ref `json:"leftHooks"`
	Losses        *plan.Losses  `json:"losses"`

	Commands []commandV1       `json:"commands,omitempty"`
	Programs map[string]string `json:"programs,omitempty"`
	Labels   map[string]string `json:"labels,omitempty"`

	Inputs     []target.Input `json:"inputs"`
	DeadLease  string         `json:"deadLease"`
	ServerSide bool           `json:"serverSide"`
	Undo       undoV1         `json:"undo"`
}

type undoV1 struct {
	RevertTo     int                  `json:"revertTo"`
	Spare        []release.Key        `json:"spare"`
	Adopted      []adoptionV1         `json:"adopted"`
	Needs        []release.ID         `json:"needs"`
	IgnoreFields []release.IgnoreRule `json:"ignoreFields"`
	Recreate     bool                 `json:"recreate"`
	Allow        []release.Allowance  `json:"allow"`
	ForceReplace bool                 `json:"forceReplace"`
	RecreatePods bool                 `json:"recreatePods"`
	// Unvalidated is disableOpenAPIValidation.
	Unvalidated bool `json:"unvalidated"`
}

// These convert from the engine's types, so that a change there does not compile
// until the format is thought of.
type (
	headV1 struct {
		release.ID
		Revision int            `json:"revision"`
		Status   release.Status `json:"status"`
		UID      string         `json:"uid"`
		Run      string         `json:"run,omitempty"`
	}
	adoptionV1 struct {
		release.Key
		Owner     release.ID `json:"owner"`
		ManagedBy string     `json:"managedBy"`
		Hook      string     `json:"hook,omitempty"`
	}
	commandV1 struct {
		When    release.Occasion `json:"when"`
		Program string           `json:"program"`
		Args    []string         `json:"args,omitempty"`
		Dir     string           `json:"dir,omitempty"`
		Quiet   bool             `json:"quiet,omitempty"`
		Shared  bool             `json:"shared,omitempty"`
		// A plan has no command with a fault.
		Fault error `json:"-"`
	}
	stepV1 struct {
		release.Ref
		Action      plan.ObjectAction `json:"action"`
		Stored      []map[string]any  `json:"stored"`
		Desired     map[string]any    `json:"desired"`
		Ignored     []diff.Path       `json:"ignored"`
		Replace     bool              `json:"replace"`
		UID         types.UID         `json:"uid"`
		Changes     string            `json:"changes"`
		Autoscaled  bool              `json:"autoscaled"`
		Shared      bool              `json:"shared"`
		Unreadable  bool              `json:"unreadable"`
		Excused     string            `json:"excused"`
		NewSchema   bool              `json:"newSchema"`
		Destructive bool              `json:"destructive"`
		// An undo is never saved.
		Retains  bool            `json:"-"`
		HandBack *apply.Adoption `json:"-"`
	}
)

func convert[From, To any](items []From, one func(From) To) []To {
	if items == nil {
		return nil
	}
	all := make([]To, len(items))
	for i, item := range items {
		all[i] = one(item)
	}
	return all
}

func encodeJob(w *apply.Work) *jobV1 {
	step := func(s *apply.Step) *stepV1 { return (*stepV1)(s) }
	return &jobV1{
		ID: w.ID, Action: w.Action, Head: headV1(w.Head), Draft: w.Draft, Restores: w.Restores,

		Helm:           w.Helm,
		MaxHistory:     w.MaxHistory,
		NoHooks:        w.NoHooks,
		KeepHistory:    w.KeepHistory,
		Description:    w.Description,
		ServiceAccount: w.ImpersonateServiceAccount,
		Wait:           w.Waits(),
		WaitForJobs:    w.WaitForJobs,
		WaitFor:        w.WaitFor,
		Timeout:        time.Duration(w.Timeout),
		Atomic:         w.Atomic && (w.Action == plan.Install || w.Action == plan.Upgrade),
		CleanupOnFail:  w.CleanupOnFail,
		HideNotes:      w.HideNotes,
		Test:           w.Test,

		Prerequisites: convert(w.Prerequisites, step),
		Steps:         convert(w.Steps, step),
		PodsToRestart: convert(w.PodsToRestart, step),
		Displaced:     convert(w.Displaced, step),
		LeftHooks:     w.LeftHooks,
		Losses:        w.Consent.Losses,
		Commands:      convert(w.Commands, func(c release.Command) commandV1 { return commandV1(c) }),
		Programs:      w.Programs,
		Labels:        w.RecordLabels,
		Inputs:        w.Inputs,
		DeadLease:     w.DeadLease,
		ServerSide:    w.ServerSide,
		Undo: undoV1{
			RevertTo:     w.Before.Deployed,
			Spare:        w.Before.Members,
			Adopted:      convert(w.Before.Adopted, func(a apply.Adoption) adoptionV1 { return adoptionV1(a) }),
			Needs:        w.Needs,
			IgnoreFields: w.IgnoreFields,
			Recreate:     w.OnImmutable == release.ImmutableRecreate,
			Allow:        w.Allow,
			ForceReplace: w.ForceReplace,
			RecreatePods: w.RecreatePods,
			Unvalidated:  w.DisableOpenAPIValidation,
		},
	}
}

func (j *jobV1) options() release.Options {
	o := release.DefaultOptions()
	o.Helm = j.Helm
	o.MaxHistory, o.KeepHistory = j.MaxHistory, j.KeepHistory
	o.NoHooks, o.Description = j.NoHooks, j.Description
	o.ImpersonateServiceAccount = j.ServiceAccount
	o.Wait, o.WaitForJobs, o.WaitFor = j.Wait, j.WaitForJobs, j.WaitFor
	o.Timeout = release.Duration(j.Timeout)
	o.Atomic, o.CleanupOnFail = j.Atomic, j.CleanupOnFail
	o.Test = j.Test
	o.IgnoreFields, o.Allow = j.Undo.IgnoreFields, j.Undo.Allow
	o.ForceReplace, o.RecreatePods = j.Undo.ForceReplace, j.Undo.RecreatePods
	o.DisableOpenAPIValidation = j.Undo.Unvalidated
	if j.Undo.Recreate {
		o.OnImmutable = release.ImmutableRecreate
	}
	return o
}

func (j *jobV1) decode(shown *plan.Release) *apply.Work {
	step := func(s *stepV1) *apply.Step { return (*apply.Step)(s) }
	commands := convert(j.Commands, func(c commandV1) release.Command { return release.Command(c) })
	return &apply.Work{
		Operation: helm.Operation{
			Spec: release.Spec{
				ID: j.ID, Needs: j.Undo.Needs, Options: j.options(),
				Commands: commands, RecordLabels: j.Labels, HideNotes: j.HideNotes,
			},
			Action: j.Action, Head: helm.Entry(j.Head), Draft: j.Draft, Restores: j.Restores,
		},
		Prerequisites: convert(j.Prerequisites, step),
		Steps:         convert(j.Steps, step),
		PodsToRestart: convert(j.PodsToRestart, step),
		Displaced:     convert(j.Displaced, step),
		HasHooks:      len(shown.Hooks) > 0,
		LeftHooks:     j.LeftHooks,
		Consent:       plan.Consent{Losses: j.Losses, DataLoss: shown.LosesData()},
		Inputs:        j.Inputs,
		Programs:      j.Programs,
		DeadLease:     j.DeadLease,
		ServerSide:    j.ServerSide,
		Before: apply.Before{
			Deployed: j.Undo.RevertTo,
			Members:  j.Undo.Spare,
			Adopted:  convert(j.Undo.Adopted, func(a adoptionV1) apply.Adoption { return apply.Adoption(a) }),
		},
	}
}

// whole reports whether applying the job would meet no gap.
func (j *jobV1) whole() bool {
	if j == nil || slices.Contains(slices.Concat(j.Prerequisites, j.Steps, j.PodsToRestart, j.Displaced), nil) {
		return false
	}
	draft := j.Draft
	return j.Action == plan.Deferred ||
		draft != nil && draft.Info != nil && draft.Chart != nil && draft.Chart.Metadata != nil
}
