package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// writesByUser holds writes by the service account that makes them, or "" for the user.
type writesByUser map[string]userWrites

type userWrites struct {
	engine *Engine
	writes []*plan.Write
}

func (byUser writesByUser) add(e *Engine, writes []*plan.Write) {
	if len(writes) > 0 {
		user := e.cluster.Impersonated()
		byUser[user] = userWrites{e, append(byUser[user].writes, writes...)}
	}
}

// predict finds out what the writes destroy. With the footprint of a run that
// they undo, it first changes them to destroy only what that run made.
func (byUser writesByUser) predict(ctx context.Context, undone *plan.Footprint) error {
	var all []*plan.Write
	users := slices.Collect(maps.Values(byUser))
	for _, user := range users {
		all = append(all, user.writes...)
	}
	parts, err := mapEach(users, func(user userWrites) (plan.Inventory, error) {
		return user.engine.inventory(ctx, user.writes)
	})
	if err != nil {
		return err
	}
	if inventory := plan.JoinInventories(parts); undone != nil {
		inventory.Spare(all, *undone)
	} else {
		inventory.Predict(all)
	}
	return nil
}

// inventory reads all that it takes to predict what the writes destroy.
func (e *Engine) inventory(ctx context.Context, writes []*plan.Write) (plan.Inventory, error) {
	var searches []plan.Search
	var gone []plan.Item
	for _, w := range writes {
		searches = append(searches, w.Searches()...)
		if target, limits := w.ScaleTarget(); limits {
			w.Target, _ = e.cluster.Get(ctx, target) // What cannot be read is not known to be at risk.
		}
		for _, owner := range w.NewOwners() {
			live, err := e.cluster.Get(ctx, owner.Ref)
			if err == nil && e.cluster.APIs().Serves(owner.Ref) && release.UID(live) != owner.UID {
				owner.Terminating = true
				gone = append(gone, owner)
			}
		}
	}
	found, err := e.cluster.Inventory(ctx, searches)
	if err != nil {
		return found, err
	}
	found.Items = append(found.Items, gone...)
	return e.cluster.WithVolumes(ctx, found)
}

// predictLosses completes the facts with what follows from their writes.
func predictLosses(ctx context.Context, planners []*planner, facts []*plan.Facts, undone *plan.Footprint) error {
	byUser := writesByUser{}
	for i, writes := range plan.AssignWrites(facts) {
		byUser.add(planners[i].Engine, writes)
	}
	if err := byUser.predict(ctx, undone); err != nil {
		return err
	}
	for _, p := range planners {
		if err := forEach(p.members, func(o *object) error { return p.retainClaims(ctx, o) }); err != nil {
			return err
		}
	}
	return nil
}

// retainClaims lets an undo scale a StatefulSet back without its claims going.
func (p *planner) retainClaims(ctx context.Context, o *object) error {
	if o.Write == nil || !o.Write.Retains || o.Write.Deletes {
		return nil
	}
	o.Desired = plan.Retaining(o.Desired, plan.WhenScaled)
	o.ignored = slices.DeleteFunc(slices.Clone(o.ignored), plan.RetentionPolicy.Overlaps)
	return p.observe(ctx, o)
}

// provide notes the objects that the release has without owning them, so that no
// release deletes them on giving them up.
func (p *planner) provide() {
	p.facts.Unmanaged = map[release.Key]string{}
	for name := range p.request.Namespaces {
		p.facts.Unmanaged[release.Key{Kind: "Namespace", Name: name}] = "is among the manifest's namespaces"
	}
	provided := slices.DeleteFunc(slices.Clone(p.prerequisites), func(o *object) bool { return o.Role != plan.RoleCRD })
	for _, crd := range provided {
		p.facts.Unmanaged[crd.Key()] = inCRDFolder
	}
	// With crds: skip, and in a rollback, the folder was not read.
	dropsCRD := slices.ContainsFunc(p.members, func(o *object) bool { return o.IsCRD() && o.Dropped() })
	if dropsCRD && len(provided) == 0 && p.facts.Action.MakesRevision() {
		documents, _ := parseCRDs(p.draft.Chart) // What does not parse provides nothing.
		for _, document := range documents {
			p.facts.Unmanaged[p.locate(document.Ref).Key()] = inCRDFolder
		}
	}
}

const inCRDFolder = "moves to a chart's crds folder"
