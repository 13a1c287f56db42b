package apply

import (
	"cmp"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// takeFootprint notes, before the first write, what an undo must leave.
func (x *executor) takeFootprint() error {
	found := plan.Footprint{
		Found:        sets.New[types.UID](),
		ClaimsListed: sets.New[string](),
		Hooks:        sets.New[types.UID](),
		Installed:    sets.New[release.ID](),
	}
	if x.Head.Revision == 0 {
		found.Installed.Insert(x.ID)
	}
	var searches []plan.Search
	for _, s := range slices.Concat(x.Prerequisites, x.Steps) {
		if s.UID != "" {
			found.Found.Insert(s.UID)
		}
		if s.Action != "" && x.Action.MakesRevision() && plan.MakesClaims(s.Desired) {
			searches = append(searches, plan.ClaimsIn(s.Namespace))
			found.ClaimsListed.Insert(s.Namespace)
		}
	}
	// A claim's age cannot tell, since timestamps count in seconds.
	claims, err := x.cluster.Inventory(x.ctx, searches...)
	for _, claim := range claims.Items {
		// Another release of the run may have made the others.
		if slices.ContainsFunc(x.Steps, func(s *Step) bool { return plan.UsesClaim(s.Desired, claim.Ref) }) {
			found.Found.Insert(claim.UID)
		}
	}
	for _, unlisted := range claims.Unlisted {
		found.ClaimsListed.Delete(unlisted.Namespace)
	}
	x.made = found
	return err
}

// cleanUp deletes what a failed upgrade or rollback added to the release.
func (x *executor) cleanUp() error {
	var added []*Step
	for _, s := range x.Steps {
		if s.Action == plan.Create && len(s.Stored) == 0 {
			added = append(added, &Step{Ref: s.Ref, Action: plan.Delete})
		}
	}
	live, err := liveWrites(x.ctx, x.cluster, added)
	// It may have added a CRD.
	if err := cmp.Or(err, x.retry(func() error { return x.cluster.Discover(x.ctx) })); err != nil {
		return err
	}
	live.Writes = slices.DeleteFunc(live.Writes, func(w *plan.Write) bool {
		owner, _ := release.Owner(w.Live)
		return owner != x.ID
	})
	inventory, writes, err := target.Survey(x.ctx, live)
	if err != nil {
		return err
	}
	inventory.Spare(writes, x.made)

	var errs []error
	var steps []*Step
	for _, w := range writes {
		if w.Spared != nil {
			errs = append(errs, errors.New(w.WhySpared(x.Namespace)))
		}
		if w.Deletes {
			steps = append(steps, &Step{Ref: w.Ref, Action: plan.Delete, UID: release.UID(w.Live), Retains: w.Retains})
		}
	}
	return errors.Join(append(errs, x.deleteAll(steps))...)
}

// deleteAll goes on after a deletion that fails, but leaves an operator whose finalizers are still due.
func (x *executor) deleteAll(steps []*Step) error {
	var errs []error
	for _, batch := range batches(steps) {
		if err := x.await(x.finalizations(steps, batch[0].phase())...); err != nil {
			return errors.Join(append(errs, err)...)
		}
		errs = append(errs, parallel.Each(batch, func(s *Step) error { return x.blame(s.Ref, x.write(s)) }))
	}
	return errors.Join(errs...)
}
