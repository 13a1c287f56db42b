package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

type tree = map[string]any

func id(name string) release.ID { return release.ID{Name: name, Namespace: "shop"} }

func fields(from, to tree) []plan.Field {
	var all []plan.Field
	for i, change := range diff.Trees(from, to) {
		all = append(all, plan.Field{Change: change, Source: fmt.Sprint("values.yaml:", i+1)})
	}
	return all
}

func releaseOf(name string, action plan.Action, findings ...plan.Finding) plan.Release {
	r := plan.Release{
		ID: id(name), Action: action, Findings: findings,
		Chart: plan.Chart{Name: name, From: "1.4.2", To: "1.5.0"}, Revision: plan.Revision{From: 7, To: 8},
	}
	if action == plan.Install {
		r.Chart.From, r.Revision = "", plan.Revision{To: 1}
	}
	r.Blocked = r.Count(plan.Blocker) > 0
	return r
}

func planOf(releases ...plan.Release) *plan.Plan {
	return &plan.Plan{Context: "staging", Releases: releases}
}

// shop has an unchanged release, an upgrade, an install and a blocked one.
func shop() *plan.Plan {
	web := releaseOf("web", plan.Upgrade, plan.Finding{
		Code: plan.CodeUnknownField, Severity: plan.Warning, Message: "Deployment web has fields that the server does not know and will drop: spec.resourses.",
	})
	web.Needs, web.UnchangedValues = []release.ID{id("cache")}, 31
	web.Values = fields(tree{"image": tree{"tag": "1.4.2"}, "replicas": 2.0}, tree{"image": tree{"tag": "1.5.0"}, "replicas": 3.0, "title": "商店"})
	web.Computed = append(fields(tree{"port": 80.0}, tree{"port": 8080.0}), web.Values...)
	web.Computed[0].Source = plan.SourceNewDefault
	web.Objects = []plan.Object{
		{Ref: release.Ref{Kind: "Service", Name: "web"}, Action: plan.Create, Fields: fields(nil, tree{"spec": tree{"type": "NodePort"}})},
		{Ref: release.Ref{Kind: "Deployment", Name: "web"}, Action: plan.Update, Fields: fields(tree{"spec": tree{"replicas": 2.0}}, tree{"spec": tree{"replicas": 3.0}})},
	}
	web.Hooks = []plan.Hook{{Kind: "Job", Name: "migrate", Event: "pre-upgrade"}}
	blocker := plan.Finding{Code: plan.CodeRejected, Severity: plan.Blocker, Message: "The server refuses Service search."}
	return planOf(releaseOf("db", plan.None), web, releaseOf("cache", plan.Install), releaseOf("search", plan.Upgrade, blocker))
}

// withValue returns a plan that adds one value.
func withValue(value any) *plan.Plan {
	web := releaseOf("web", plan.Upgrade)
	web.Values = fields(nil, tree{"file": value})
	return planOf(web)
}

func numbered(lines int) string {
	var b strings.Builder
	for i := range lines {
		fmt.Fprintln(&b, "line", i)
	}
	return b.String()
}

// A stubPlanner hands out its plans in turn, and then the last one again.
type stubPlanner struct {
	plans []*plan.Plan

	asked     [][]release.ID
	approvals []plan.Approval
}

var errUnreachable = errors.New("the cluster does not answer")

func (s *stubPlanner) Plan(_ context.Context, only []release.ID, progress func(plan.Event)) (Proposal, error) {
	next := s.plans[min(len(s.asked), len(s.plans)-1)]
	if s.asked = append(s.asked, only); next == nil {
		return nil, errUnreachable
	}
	for _, r := range next.Releases {
		progress(plan.Event{ID: r.ID, Stage: plan.Planning})
		progress(plan.Event{ID: r.ID, Stage: plan.Planned})
	}
	return stubProposal{s, next}, nil
}

func (s *stubPlanner) PlanRevert(_ context.Context, target release.ID, to int, _ func(plan.Event)) (Proposal, error) {
	rollback := releaseOf(target.Name, plan.Rollback)
	rollback.Revision.Restores = cmp.Or(to, 6)
	return stubProposal{s, planOf(rollback)}, nil
}

type stubProposal struct {
	planner *stubPlanner
	plan    *plan.Plan
}

func (s stubProposal) Plan() *plan.Plan { return s.plan }

func (s stubProposal) Apply(_ context.Context, approval plan.Approval, progress func(plan.Event)) plan.Outcome {
	s.planner.approvals = append(s.planner.approvals, approval)
	var outcome plan.Outcome
	for _, approved := range approval.Releases {
		r := s.plan.Release(approved)
		progress(plan.Event{ID: r.ID, Action: r.Action, Stage: plan.Started})
		progress(plan.Event{ID: r.ID, Stage: plan.Working, Object: &release.Ref{Kind: "Deployment", Name: r.Name}, Message: "1 of 3 ready"})
		last := plan.Event{ID: r.ID, Action: r.Action, Stage: plan.Applied, Revision: r.Revision.To, Status: "deployed", Notes: "Visit " + r.Name + "."}
		if r.Action == plan.Deferred {
			last.Stage = plan.Postponed
		}
		progress(last)
		outcome = append(outcome, last)
	}
	return outcome
}

func (s *stubPlanner) PlanUndo(ctx context.Context, progress func(plan.Event)) (Proposal, error) {
	return s.Plan(ctx, nil, progress)
}

func (*stubPlanner) History(_ context.Context, id release.ID) ([]plan.Record, error) {
	daysAgo := func(n int) time.Time { return time.Now().Add(-time.Duration(n) * 24 * time.Hour) }
	return []plan.Record{
		{ID: id, Revision: 5, Status: "superseded", Version: "1.4.0", Description: "Install complete", Updated: daysAgo(30)},
		{ID: id, Revision: 7, Status: "deployed", Version: "1.4.2", Description: "Upgrade complete", Updated: daysAgo(9)},
	}, nil
}

func (s stubProposal) Trace(id release.ID, _ diff.Path) (*plan.Release, error) {
	return s.plan.Release(id), nil
}
