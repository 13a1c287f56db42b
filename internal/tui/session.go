package tui

import (
	"context"
	"slices"
	"sync"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// A Run is a first plan, the rounds for what it deferred, and its undo.
type Run interface {
	// Plan plans the first round, or the next one.
	Plan(ctx context.Context, progress func(plan.Event)) (*plan.Plan, error)
	PlanUndo(ctx context.Context, progress func(plan.Event)) (*plan.Plan, error)
	// Trace returns what one value brings about in the plan that was made last.
	Trace(id release.ID, value diff.Path) (*plan.Release, error)
	// Apply applies the plan that was made last.
	Apply(ctx context.Context, approval plan.Approval, progress func(plan.Event))
	Next() plan.Step
	// Result is safe to call at any time.
	Result() plan.Result
}

// A Source makes the runs of a Session.
type Source struct {
	// Start returns a new run of what the command asked for, each time that is planned.
	Start func() Run
	// Revert returns a run that goes back to a revision, or for 0 to the last good one.
	Revert  func(id release.ID, to int) Run
	History func(ctx context.Context, id release.ID) ([]plan.Record, error)
	// Versions is nil unless the plan is of a manifest.
	Versions Versions
	// Unfolded opens every fold from the start.
	Unfolded bool
}

// A Result says what happened in a Session.
type Result struct {
	// Plan is the last plan of what the command asked for, or nil.
	Plan *plan.Plan
	// Outcome has the last event of each release, over all runs and undos. If the UI
	// was abandoned, some are not final.
	Outcome plan.Outcome
	// Wrote says that any run did.
	Wrote bool
	// Last is the result of the run that applied last.
	Last plan.Result
	// Unwritten are the versions that were applied, and that the files do not give.
	Unwritten []versions.Trial
	// Err is why the first plan could not be made.
	Err error
}

// A Session leads from screen to screen as runs are planned, reviewed and applied.
type Session struct {
	source Source
	// base is how many screens lie below the session's own.
	base int
	// planLock keeps a cancelled plan from ending after the next one, which would
	// make it the one that Apply applies.
	planLock sync.Mutex
	applied  []Run
	ledger   plan.Ledger
	result   Result
	// trials are the versions of the last plan that the files do not give, and unwritten those of any apply.
	trials, unwritten []versions.Trial
}

// NewSession returns a session that has planned nothing yet.
func NewSession(source Source) *Session { return &Session{source: source} }

// Screen returns the screen that plans a new run of what the command asked for.
func (s *Session) Screen() Screen { return s.screenWith(s.trials) }

func (s *Session) screenWith(trials []versions.Trial) Screen {
	start := s.source.Start
	if len(trials) > 0 {
		start = func() Run { return s.source.Versions.Try(trials) }
	}
	run := start()
	return s.newPlanning(run.Plan, func(m *model, p *plan.Plan, err error) tea.Cmd {
		if s.result.Plan == nil {
			s.base = len(m.stack)
			if m.ctx.Err() == nil { // Otherwise the interrupt is what is reported.
				s.result.Err = err
			}
		}
		if err != nil {
			return showPlanError(m, err)
		}
		s.trials = trials
		r := s.newReview(run, p)
		r.resume(m.stack[s.base:])
		return s.showMain(m, r)
	})
}

// Result says what has happened. Call it once Show has returned.
func (s *Session) Result() Result {
	result := s.result
	result.Outcome = s.ledger.Outcome()
	for _, trial := range s.unwritten {
		if slices.Contains(result.Outcome.In(plan.Applied), trial.ID) {
			result.Unwritten = append(result.Unwritten, trial)
		}
	}
	for _, run := range s.applied {
		result.Last = run.Result()
		result.Wrote = result.Wrote || result.Last.Outcome.Wrote()
	}
	return result
}

// showPlanError ends the UI if there is no screen to go back to.
func showPlanError(m *model, err error) tea.Cmd {
	m.push(errorNotice("No plan could be made", err))
	if len(m.stack) == 1 {
		return m.quit()
	}
	return nil
}

// replace shows a screen in place of all the session's own.
func (s *Session) replace(m *model, screen Screen) tea.Cmd {
	m.stack = m.stack[:s.base]
	return m.push(screen)
}

// showMain shows a plan of what the command asked for.
func (s *Session) showMain(m *model, r *review) tea.Cmd {
	s.result.Plan = r.plan
	return s.replace(m, r)
}

func (s *Session) planRevert(m *model, id release.ID, to int) tea.Cmd {
	run := s.source.Revert(id, to)
	return s.planAside(m, run, run.Plan, "")
}

// planAside shows a plan that the command did not ask for, in front of the current screen.
func (s *Session) planAside(m *model, run Run, makePlan planFunc, undoReason string) tea.Cmd {
	return m.push(s.newPlanning(makePlan, func(m *model, p *plan.Plan, err error) tea.Cmd {
		if err != nil {
			return showPlanError(m, err)
		}
		r := s.newReview(run, p)
		r.aside = true
		r.undoReason = undoReason
		return m.push(r)
	}))
}

func (s *Session) apply(m *model, r *review, approval plan.Approval) tea.Cmd {
	s.applied = append(s.applied, r.run)
	s.noteApplied(r, approval.Releases)
	screen := newProgress(r, approval.Releases)
	s.replace(m, screen)
	show := relay(m, func(event plan.Event) { screen.observe(event, m.now) })
	return m.runCritical(func() {
		r.run.Apply(m.ctx, approval, func(event plan.Event) {
			s.ledger.Note(event)
			show(event)
		})
	}, func() tea.Cmd {
		screen.finish(nil)
		switch step := r.run.Next(); {
		case step == plan.TakeBack:
			return screen.planUndo(m)
		case step == plan.NextRound && !r.run.Result().Failed(): // A failure stays on the screen.
			return s.planNextRound(m, screen)
		}
		return nil
	})
}

// planNextRound reports a round that is stuck on the screen of the one before. A
// review of it could not stay below the undo's: only the last plan can be applied.
func (s *Session) planNextRound(m *model, before *progress) tea.Cmd {
	run := before.run
	screen := s.newPlanning(run.Plan, func(m *model, p *plan.Plan, err error) tea.Cmd {
		before.finish(p)
		switch {
		case run.Next() == plan.TakeBack:
			return before.planUndo(m)
		case run.Result().Stuck != nil:
			return nil
		case err != nil:
			return showPlanError(m, err)
		}
		return s.showMain(m, s.newReview(run, p))
	})
	screen.required = true
	return m.push(screen)
}
