package plan

import (
	"fmt"
	"slices"
	"strings"
)

// A Result is what has become of a run: of its first plan, of the rounds for the
// releases that were deferred, and of its undo.
type Result struct {
	// Outcome has the last event of each release that was approved. If the run was
	// abandoned, some are not final.
	Outcome Outcome
	// Stuck is why a later round cannot be applied: it has no plan, or is blocked.
	Stuck error
	// OneRound says that deferred releases cannot be planned, as for a saved plan.
	OneRound    bool
	Interrupted bool
	// Undo is set once taking the run back has been tried.
	Undo *Undo
}

// A Step is what a run does next.
type Step int

// The steps of a run that has applied a plan.
const (
	End Step = iota
	NextRound
	TakeBack
)

// Failed reports whether the run wrote something and then could not go on.
func (r Result) Failed() bool {
	return r.Outcome.HalfDone() || r.Outcome.Wrote() && r.Stuck != nil
}

// Next says what follows an apply, or a later round that is stuck.
func (r Result) Next(revertOnFailure bool) Step {
	switch {
	case r.Interrupted, r.Undo != nil:
		return End
	case r.Failed() && revertOnFailure:
		return TakeBack
	case r.Stuck == nil && !r.OneRound && len(r.Outcome.In(Postponed)) > 0:
		return NextRound
	default:
		return End
	}
}

// Replanned returns the result once the deferred releases have a plan. If only some of
// them are blocked, the others may still be chosen, unless the run is all or nothing.
func (r Result) Replanned(p *Plan, revertOnFailure bool) Result {
	r.Outcome = without(r.Outcome, func(e Event) bool {
		return e.Stage == Postponed && !slices.Contains(p.Changed(), e.ID)
	})
	r.Stuck = nil
	blocked := slices.ContainsFunc(p.Releases, func(r Release) bool { return r.Obstacle() != nil })
	someFree := slices.ContainsFunc(p.Releases, func(r Release) bool { return r.Action != None && r.Obstacle() == nil })
	if blocked && (revertOnFailure || !someFree) {
		r.Stuck = p.BlockedError()
	}
	return r
}

// WithRound returns the result once another plan is applied.
func (r Result) WithRound(outcome Outcome) Result {
	r.Outcome = without(r.Outcome, func(e Event) bool { return e.Stage == Postponed })
	r.Outcome = append(r.Outcome, outcome...)
	r.Stuck = nil
	return r
}

// An Undo is the taking back of a run.
type Undo struct {
	// Err is why it has no Plan.
	Err     error
	Plan    *Plan
	Outcome Outcome
}

// Irreversible returns the releases that the undo has no way to take back.
func (u *Undo) Irreversible() []string {
	var names []string
	for _, r := range u.Plan.Releases {
		if r.Action == None && r.messages(CodeIrreversible) != nil {
			names = append(names, r.ID.String())
		}
	}
	return names
}

// Left says what stays of the run in the releases that are taken back.
func (u *Undo) Left() []string {
	var left []string
	for _, r := range u.Plan.Releases {
		left = append(left, r.NotUndone()...)
	}
	return left
}

// Whole reports whether the undo has a plan that leaves nothing of the run.
func (u *Undo) Whole() bool { return u.Err == nil && len(u.Irreversible())+len(u.Left()) == 0 }

// BlockedError names the releases that cannot be applied, or is nil if there are none.
func (p *Plan) BlockedError() error {
	var blocked []string
	for _, id := range p.Blocked() {
		first := p.Release(id).Findings[0]
		name := fmt.Sprintf("%s (%s)", id, first.Code)
		if first.Code == CodePending {
			name += ": " + first.Message
		}
		blocked = append(blocked, name)
	}
	if blocked == nil {
		return nil
	}
	return fmt.Errorf("blocked: %s", strings.Join(blocked, ", "))
}
