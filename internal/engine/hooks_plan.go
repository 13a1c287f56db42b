package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// observeHooks lists the hooks that will run, and tries their creation.
func (p *planner) observeHooks(ctx context.Context) error {
	if p.goal.NoHooks {
		return nil
	}
	var deployed []helm.Document
	if len(p.stored) > 0 {
		deployed = p.stored[len(p.stored)-1].hooks
	}
	p.otherHistories = sync.OnceValues(func() ([]*helm.History, error) { return p.histories(ctx, p.facts.Namespace) })
	var hooks []*object
	for _, run := range helm.HookRuns(p.draft, p.facts.Action) {
		documents, err := p.parser.Parse(run.Manifest, run.Path)
		if err != nil {
			return err
		}
		before := counterparts(documents, deployed)
		for i, document := range documents {
			ref := p.locate(document.Ref)
			hook := &object{newSchema: p.getsNewSchema(ref), ObjectFacts: plan.ObjectFacts{
				Ref: ref, Role: plan.RoleHook, Event: string(run.Event), Lingers: !slices.Contains(run.DeletePolicies, helmrelease.HookSucceeded), Unserved: !p.cluster.APIs().Serves(ref),
				Stored: before[i], Desired: release.InNamespace(document.Object, ref.Namespace).Object,
				Changes: addition(document.Object), Generated: p.generated[document.Ref],
			}}
			hook.DeletedAfter = run.DeletedAfter()
			if before[i] != nil {
				hook.Changes = diff.Trees(before[i], document.Object)
			}
			hook.replace = run.Replaces() || p.history.LeftBehind(run.Hook)
			hooks = append(hooks, hook)
			p.define([]*object{hook})
		}
	}
	p.hooks, p.facts.Hooks = hooks, factsOf(hooks)
	return forEach(hooks, func(hook *object) error {
		if err := p.tryCreate(ctx, hook); err != nil || !hook.replace {
			return err
		}
		return p.observeDisplaced(ctx, hook)
	})
}
