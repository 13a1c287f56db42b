// Package planner turns goals into a plan, and into the work that applies it.
//
// Each release goes through stages, of which each takes the earlier ones' values and returns
// its own: load reads its history, decide names its state and drafts the wanted revision, and
// observe asks the cluster what the writes would do. Package plan then judges the facts.
package planner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/apply"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Proposal is a plan with the exact bytes that applying it will send. Those
// hold secrets, and stay private.
type Proposal struct {
	Plan *plan.Plan
	// Work has an entry for each release that the plan changes or defers.
	Work []*apply.Work

	// releases are what it was made from, unless it was saved.
	releases []*planned
}

// Plan compares the goals with the cluster. It writes nothing, so when ctx ends it leaves
// behind what cannot be cancelled, such as a render.
func Plan(ctx context.Context, c *target.Cluster, request Request, progress func(plan.Event)) (*Proposal, error) {
	return parallel.Await(ctx, func() (*Proposal, error) { return propose(ctx, c, request, progress) })
}

func propose(ctx context.Context, c *target.Cluster, request Request, progress func(plan.Event)) (*Proposal, error) {
	all, err := planAll(ctx, c, &request, progress)
	if err != nil {
		return nil, c.Secrets.Error(err)
	}
	var releases []*planned
	var facts []*plan.Facts
	for _, r := range all {
		if r.RegisterSecrets(c.Secrets); r.err == nil { // An error may quote the secrets of any.
			releases, facts = append(releases, r), append(facts, &r.Facts)
		}
	}
	if err = predictLosses(ctx, releases, facts, request.Undo); err == nil && request.Undo == nil {
		err = dryRunPods(ctx, releases, facts)
	}
	if err != nil {
		return nil, c.Secrets.Error(errors.Join(errorsOf(all), err))
	}
	shown := plan.Build(c.Context, facts, c.Secrets)
	switch {
	case len(releases) < len(all):
		return nil, incomplete(shown, all, c.Secrets)
	case request.Preview:
		return &Proposal{Plan: shown}, nil
	}
	proposal := &Proposal{Plan: shown, releases: releases}
	for i, r := range releases {
		if shown.Releases[i].Action != plan.None {
			proposal.Work = append(proposal.Work, r.work(&shown.Releases[i]))
		}
	}
	return proposal, nil
}

// planAll plans the request's goals, and its orphans. Discovery, the search for orphans
// and the first histories go out together. The error is for what is no one release's fault.
func planAll(ctx context.Context, c *target.Cluster, request *Request, progress func(plan.Event)) ([]*planned, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	b := &batch{request: request, cluster: c, progress: progress}
	b.discovered = parallel.Start(func() error { return c.Discover(ctx) }, abort)
	var orphans []Goal
	searched := parallel.Start(func() (err error) {
		orphans, err = findOrphans(ctx, c, request.Ownership)
		return cmp.Or(b.discovered(), err) // Only discovery says well that nobody is there.
	}, abort)

	b.plan(ctx, request.Goals)
	if searched() == nil && ctx.Err() == nil { // After an interrupt, the first tasks may still run.
		b.plan(ctx, orphans)
	}
	return b.releases, context.Cause(ctx)
}

// A batch is the releases of one plan.
type batch struct {
	request    *Request
	cluster    *target.Cluster
	progress   func(plan.Event)
	discovered func() error
	releases   []*planned
}

// plan plans each goal after those that it needs. A render cannot be cancelled, and
// an interrupted plan does not wait for it.
func (b *batch) plan(ctx context.Context, goals []Goal) {
	byID := map[release.ID]*planned{}
	for _, r := range b.releases {
		if r.State == plan.Unwanted { // An orphan must go before it.
			byID[r.ID] = r
		}
	}
	var ids []release.ID
	for _, goal := range goals {
		ids = append(ids, goal.ID)
		byID[goal.ID] = &planned{}
		b.releases = append(b.releases, byID[goal.ID])
	}
	carried := carriedNamespaces(goals, b.request.Namespaces)
	histories := b.cluster.Store.Histories(ctx, ids)
	tasks := make([]parallel.Task, len(goals))
	for i, goal := range goals {
		s := subject{goal: goal, request: b.request, cluster: b.cluster, namespaces: carried[goal.ID], readHistory: histories}
		for _, id := range goal.Needs {
			if need := byID[id]; need != nil {
				s.needs = append(s.needs, need)
			}
		}
		tasks[i] = parallel.Task{ID: goal.ID, After: goal.Needs, Run: func() { b.planOne(ctx, s, byID[goal.ID]) }}
	}
	select {
	case <-parallel.InOrder(tasks, b.request.Concurrency):
	case <-ctx.Done():
	}
}

func (b *batch) planOne(ctx context.Context, s subject, result *planned) {
	b.progress(plan.Event{Stage: plan.Planning, ID: s.goal.ID})
	err := s.goal.Fault
	if err == nil && slices.ContainsFunc(s.needs, func(need *planned) bool { return need.err != nil }) {
		err = errNeedFailed
	}
	if err == nil {
		err = parallel.Guarded(func() (err error) {
			*result, err = planRelease(ctx, s, b.discovered)
			return err
		})
	}
	result.ID, result.err = s.goal.ID, err
	b.progress(plan.Event{Stage: plan.Planned, ID: s.goal.ID, Action: result.action()})
}

// planRelease is the stages of planning, in order. Beside an error, it returns as much as
// is known.
func planRelease(ctx context.Context, s subject, discovered func() error) (r planned, err error) {
	if r.subject, err = load(ctx, s, discovered); err != nil {
		return r, err
	}
	if r.draft, err = decide(ctx, r.subject); err != nil {
		return r, err
	}
	if r.observation, err = observe(ctx, r.subject, r.draft); err != nil {
		return r, err
	}
	if r = r.concluded(); s.request.Preview {
		r = r.withoutRecords()
	}
	return r, nil
}
