package engine

import (
	"context"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

var ownerMark = diff.Fields("metadata", "annotations", release.OwnerNameAnnotation)

// observeStrays finds the objects of revisions that did not succeed and were then
// trimmed from the history. Only their marks still lead to the release.
func (p *planner) observeStrays(ctx context.Context) error {
	since, trimmed := p.history.TrimmedSince()
	if !trimmed || p.goal.undoes != nil {
		return nil
	}
	found, err := p.cluster.Inventory(ctx, []plan.Search{{}, {Namespace: p.facts.Namespace}})
	if err != nil {
		return err
	}
	known := map[string]bool{}
	for _, o := range p.objects() {
		known[o.uid] = true
	}
	var strays []*object
	for _, item := range found.Items {
		// Controllers copy the marks to what they make, and some charts to their hooks.
		if item.Release == p.facts.ID && len(item.Owners) == 0 && !item.IsHook && !item.Created.Before(since) && !known[string(item.UID)] {
			known[string(item.UID)] = true
			strays = append(strays, &object{ObjectFacts: plan.ObjectFacts{Ref: item.Ref, Stray: true, Tentative: true}})
		}
	}
	if err := forEach(strays, func(o *object) error { return p.observe(ctx, o) }); err != nil {
		return err
	}
	p.members = append(p.members, slices.DeleteFunc(strays, func(o *object) bool {
		return release.Terminating(o.Live) || merge.Input{Live: o.Live}.Manager(ownerMark) != release.FieldManager
	})...)
	return nil
}

// foldAliases finds the dropped members that are wanted ones under another API
// group's name. Deleting the one would delete the other.
func (p *planner) foldAliases(ctx context.Context) error {
	wanted := map[string]*object{}
	for _, o := range p.members {
		if o.Desired != nil && o.uid != "" {
			wanted[o.uid] = o
		}
	}
	var moved []*object
	p.members = slices.DeleteFunc(p.members, func(alias *object) bool {
		o := wanted[alias.uid]
		if o == nil || alias.Desired != nil {
			return false
		}
		if o.Stored == nil {
			o.versions, o.Stored, o.Tentative = alias.versions, alias.Stored, alias.Tentative
			moved = append(moved, o)
		}
		return true
	})
	return forEach(moved, func(o *object) error { return p.observe(ctx, o) })
}
