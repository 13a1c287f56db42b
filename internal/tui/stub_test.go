package tui

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

var errUnreachable = errors.New("the cluster does not answer")

// A stubSource hands out its plans in turn, and then the last one again. A nil plan
// is an error.
type stubSource struct {
	plans           []*plan.Plan
	undo            *plan.Plan
	revertOnFailure bool
	// ends has the stage of each release that is not to succeed, except in an undo.
	ends map[string]plan.Stage

	// asked has the deferred releases that each plan was made for.
	asked     [][]release.ID
	approvals []plan.Approval
}

func (s *stubSource) session() *Session {
	return NewSession(Source{
		Start: func() Run { return &stubRun{source: s} },
		Revert: func(id release.ID, to int) Run {
			rollback := releaseOf(id.Name, plan.Rollback)
			rollback.Revision.Restores = cmp.Or(to, 6)
			return &stubRun{source: &stubSource{plans: []*plan.Plan{planOf(rollback)}}, log: s}
		},
		History: stubHistory,
	})
}

func stubHistory(_ context.Context, id release.ID) ([]plan.Record, error) {
	daysAgo := func(n int) time.Time { return time.Now().Add(-time.Duration(n) * 24 * time.Hour) }
	return []plan.Record{
		{
			ID: id, Revision: 5, Status: "superseded", Version: "1.4.0",
			Description: "Install complete", Updated: daysAgo(30),
		},
		{
			ID: id, Revision: 7, Status: "deployed", Version: "1.4.2",
			Description: "Upgrade complete", Updated: daysAgo(9),
		},
	}, nil
}

// A stubRun keeps its result as the engine does.
type stubRun struct {
	source *stubSource
	// log is where approvals are recorded, if not in source.
	log    *stubSource
	last   *plan.Plan
	result plan.Result
}

func (r *stubRun) Plan(_ context.Context, progress func(plan.Event)) (*plan.Plan, error) {
	s := r.source
	deferred := r.result.Outcome.In(plan.Postponed)
	r.last = s.plans[min(len(s.asked), len(s.plans)-1)]
	s.asked = append(s.asked, deferred)
	if r.last == nil {
		if deferred != nil {
			r.result.Stuck = errUnreachable
		}
		return nil, errUnreachable
	}
	for _, rel := range r.last.Releases {
		progress(plan.Event{ID: rel.ID, Stage: plan.Planning})
		progress(plan.Event{ID: rel.ID, Stage: plan.Planned})
		if deferred != nil && rel.Obstacle() != nil {
			r.result.Stuck = r.last.BlockedError()
		}
	}
	return r.last, nil
}

func (r *stubRun) PlanUndo(context.Context, func(plan.Event)) (*plan.Plan, error) {
	if r.last = r.source.undo; r.last == nil {
		r.result.Undo = &plan.Undo{Err: errUnreachable}
		return nil, errUnreachable
	}
	return r.last, nil
}

func (r *stubRun) Trace(id release.ID, _ diff.Path) (*plan.Release, error) {
	return r.last.Release(id), nil
}

func (r *stubRun) Apply(_ context.Context, approval plan.Approval, progress func(plan.Event)) {
	log := cmp.Or(r.log, r.source)
	log.approvals = append(log.approvals, approval)
	outcome := &r.result.Outcome
	if r.last == r.source.undo {
		r.result.Undo = &plan.Undo{Plan: r.last}
		outcome = &r.result.Undo.Outcome
	}
	for _, id := range approval.Releases {
		rel := r.last.Release(id)
		progress(plan.Event{ID: id, Action: rel.Action, Stage: plan.Started})
		deployment := &release.Ref{Kind: "Deployment", Name: id.Name}
		progress(plan.Event{ID: id, Stage: plan.Working, Object: deployment, Message: "1 of 3 ready"})
		last := plan.Event{
			ID: id, Action: rel.Action, Stage: plan.Applied,
			Revision: rel.Revision.To, Status: "deployed", Notes: "Visit " + id.Name + ".",
		}
		if stage := r.source.ends[id.Name]; rel.Action == plan.Deferred {
			last.Stage = plan.Postponed
		} else if stage != "" && r.result.Undo == nil {
			last = plan.Event{ID: id, Action: rel.Action, Stage: stage, Message: "it went wrong"}
		}
		progress(last)
		*outcome = append(slices.DeleteFunc(*outcome, func(e plan.Event) bool { return e.ID == id }), last)
	}
}

func (r *stubRun) Next() plan.Step { return r.result.Next(r.source.revertOnFailure) }

func (r *stubRun) Result() plan.Result { return r.result }
