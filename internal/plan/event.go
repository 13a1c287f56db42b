package plan

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Stage is how far a release has come.
type Stage string

// The stages of planning and of applying.
const (
	Planning Stage = "planning"
	// Planned has the release's likely action, or none if it cannot be planned.
	Planned Stage = "planned"

	Started Stage = "started"
	// Working reports a write, a hook or a wait of a started release.
	Working Stage = "working"

	// The stages in which a release ends.
	Applied     Stage = "applied"
	Failed      Stage = "failed"
	Refused     Stage = "refused" // before its first write
	Skipped     Stage = "skipped" // because another release did not succeed
	Postponed   Stage = "deferred"
	Interrupted Stage = "interrupted"
)

// Final reports whether nothing follows the stage.
func (s Stage) Final() bool {
	return s != Planning && s != Planned && s != Started && s != Working
}

// An Event reports the progress of one release. Its text is masked.
type Event struct {
	Stage Stage `json:"event"`
	release.ID
	Action Action `json:"action,omitempty"`
	// Object is what a Working event is about, and Done whether that is over.
	Object  *release.Ref `json:"object,omitempty"`
	Done    bool         `json:"done,omitempty"`
	Message string       `json:"message,omitempty"`
	// Log is that of a command, or of a hook that asks for it to be shown. Message says whose it is.
	Log string `json:"log,omitempty"`

	// Revision and Status are what the release's record says in the end.
	Revision int            `json:"revision,omitempty"`
	Status   release.Status `json:"status,omitempty"`
	Notes    string         `json:"notes,omitempty"`

	Elapsed time.Duration `json:"-"`
}

// FailedBy returns the final event of a release that has met an error since it ended.
func (e Event) FailedBy(err error) Event {
	if e.Stage == Applied {
		e.Stage, e.Notes = Failed, ""
		e.Message = "The " + string(e.Action) + " itself has succeeded."
	}
	e.Message = strings.TrimSpace(e.Message + "\n" + err.Error())
	return e
}

// An Outcome is the final event of each release of a run, in the plan's order.
type Outcome []Event

// In returns the releases that ended in a stage.
func (o Outcome) In(stage Stage) []release.ID {
	var ids []release.ID
	for _, event := range o {
		if event.Stage == stage {
			ids = append(ids, event.ID)
		}
	}
	return ids
}

// Wrote reports whether the run may have changed the cluster.
func (o Outcome) Wrote() bool {
	return slices.ContainsFunc(o, func(e Event) bool {
		return e.Stage == Applied || e.Stage == Failed || e.Stage == Interrupted
	})
}

// HalfDone reports whether the run wrote something and then could not go on.
func (o Outcome) HalfDone() bool { return o.Wrote() && len(o.In(Failed))+len(o.In(Refused)) > 0 }

// An Approval is the reviewer's consent to part of a plan.
type Approval struct {
	Releases []release.ID
	// DataLoss accepts their data-loss findings.
	DataLoss bool
}

// A Ledger keeps the last word on each release of a run that may be abandoned.
// It is safe for concurrent use.
type Ledger struct {
	mu     sync.Mutex
	events Outcome
}

// Note records an event.
func (l *Ledger) Note(event Event) {
	if event.Stage == Working {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = append(slices.DeleteFunc(l.events, func(e Event) bool { return e.ID == event.ID }), event)
}

// Outcome returns the events so far, of which some may not be final.
func (l *Ledger) Outcome() Outcome {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.events)
}
