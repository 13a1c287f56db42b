package plan_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// outcome reads events that are written as in "db:applied web:deferred".
func outcome(text string) (events plan.Outcome) {
	for word := range strings.FieldsSeq(text) {
		name, stage, _ := strings.Cut(word, ":")
		events = append(events, plan.Event{ID: release.ID{Name: name, Namespace: "shop"}, Stage: plan.Stage(stage)})
	}
	return events
}

const halfway = "db:applied web:deferred"

var errStuck = errors.New("no plan")

func TestNextStep(t *testing.T) {
	tests := []struct {
		name, outcome string
		rest          plan.Result
		// The step without --revert-on-failure, and with it.
		plain, reverting plan.Step
	}{
		{"nothing to do", "", plan.Result{}, plan.End, plan.End},
		{"all applied", "db:applied web:applied", plan.Result{}, plan.End, plan.End},
		{"a failure", "db:failed web:skipped", plan.Result{}, plan.End, plan.TakeBack},
		{"refused before any write", "db:refused web:skipped", plan.Result{}, plan.End, plan.End},
		{"refused after a write", "db:applied web:refused", plan.Result{}, plan.End, plan.TakeBack},
		{"one is deferred", halfway, plan.Result{}, plan.NextRound, plan.NextRound},
		{"deferred beside a failure", halfway + " api:failed", plan.Result{}, plan.NextRound, plan.TakeBack},
		{"deferred in a saved plan", halfway, plan.Result{OneRound: true}, plan.End, plan.End},
		{"a saved plan fails", "db:failed", plan.Result{OneRound: true}, plan.End, plan.TakeBack},
		{"stuck after a write", halfway, plan.Result{Stuck: errStuck}, plan.End, plan.TakeBack},
		{"stuck before any write", "web:deferred", plan.Result{Stuck: errStuck}, plan.End, plan.End},
		{"interrupted between rounds", halfway, plan.Result{Interrupted: true}, plan.End, plan.End},
		{"interrupted after a failure", "db:failed", plan.Result{Interrupted: true}, plan.End, plan.End},
		{"taken back", halfway + " api:failed", plan.Result{Undo: &plan.Undo{}}, plan.End, plan.End},
		{"the undo has no plan", "db:failed", plan.Result{Undo: &plan.Undo{Err: errStuck}}, plan.End, plan.End},
	}
	for _, tt := range tests {
		result := tt.rest
		result.Outcome = outcome(tt.outcome)
		if plain, reverting := result.Next(false), result.Next(true); plain != tt.plain || reverting != tt.reverting {
			t.Errorf("%s: got steps %d and %d, want %d and %d", tt.name, plain, reverting, tt.plain, tt.reverting)
		}
	}
}

func TestReplanned(t *testing.T) {
	tests := []struct {
		name           string
		facts          *plan.Facts
		outcome, stuck string
		next           plan.Step
	}{
		{"it has changes", upgrade(updated("Service a")), halfway, "<nil>", plan.NextRound},
		{"it has none after all", &plan.Facts{ID: web, State: plan.InSync}, "db:applied", "<nil>", plan.End},
		{"it is blocked", upgrade(updated("Service a", noRight)), halfway, "blocked: shop/web (forbidden)", plan.TakeBack},
		{"a loss can still be accepted", upgrade(dropped("Namespace a")), halfway, "<nil>", plan.NextRound},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			before := plan.Result{Outcome: outcome(halfway), Stuck: errStuck}
			got := before.Replanned(build(tt.facts), true)
			if d := cmp.Diff(outcome(tt.outcome), got.Outcome); d != "" {
				t.Errorf("(-want +got):\n%s", d)
			}
			if fmt.Sprint(got.Stuck) != tt.stuck || got.Next(true) != tt.next {
				t.Errorf("got %v and step %d, want %s and %d", got.Stuck, got.Next(true), tt.stuck, tt.next)
			}
			if !cmp.Equal(before.Outcome, outcome(halfway)) {
				t.Errorf("the earlier result became %v", before.Outcome)
			}
		})
	}
}

func TestAPartlyBlockedRoundIsStuckOnlyIfTheRunIsAllOrNothing(t *testing.T) {
	free := with(upgrade(created("Service b")), func(f *plan.Facts) { f.ID = db })
	p := build(upgrade(updated("Service a", noRight)), free)
	for _, revertOnFailure := range []bool{false, true} {
		if got := (plan.Result{}).Replanned(p, revertOnFailure); (got.Stuck != nil) != revertOnFailure {
			t.Errorf("with revertOnFailure %t, Stuck is %v", revertOnFailure, got.Stuck)
		}
	}
}

func TestWithRound(t *testing.T) {
	tests := []struct{ name, before, round, want string }{
		{"the first", "", halfway, halfway},
		{"a deferred release ends", halfway, "web:failed", "db:applied web:failed"},
		{"it is deferred again", "web:deferred api:deferred", "api:applied web:deferred", "api:applied web:deferred"},
		{"it is not approved", halfway + " api:deferred", "api:applied", "db:applied api:applied"},
		{"a failure stays", "web:deferred api:failed", "web:applied", "api:failed web:applied"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			before := plan.Result{Outcome: outcome(tt.before), Stuck: errStuck}
			got := before.WithRound(outcome(tt.round))
			if d := cmp.Diff(plan.Result{Outcome: outcome(tt.want)}, got); d != "" {
				t.Errorf("(-want +got):\n%s", d)
			}
			// A run adds each event to the same earlier result.
			if !cmp.Equal(before.Outcome, outcome(tt.before)) {
				t.Errorf("the earlier result became %v", before.Outcome)
			}
		})
	}
}
