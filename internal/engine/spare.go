package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// takeFootprint notes, before the job's first write, what an undo must leave.
func (x *executor) takeFootprint() error {
	j := x.job
	found := plan.Footprint{
		Found:        sets.New[types.UID](),
		ClaimsListed: sets.New[string](),
		Hooks:        sets.New[types.UID](),
		Installed:    sets.New[release.ID](),
	}
	if j.Head.Revision == 0 {
		found.Installed.Insert(j.ID)
	}
	var searches []plan.Search
	for _, s := range slices.Concat(j.Prerequisites, j.Steps) {
		if s.UID != "" {
			found.Found.Insert(types.UID(s.UID))
		}
		if s.Action != "" && j.Action.MakesRevision() && plan.MakesClaims(s.Desired) {
			searches = append(searches, plan.ClaimsIn(s.Namespace))
			found.ClaimsListed.Insert(s.Namespace)
		}
	}
	// A claim's age cannot tell, since timestamps count in seconds.
	claims, err := x.cluster.Inventory(x.ctx, searches)
	for _, claim := range claims.Items {
		// Another release of the run may have made the others.
		if slices.ContainsFunc(j.Steps, func(s *step) bool { return plan.UsesClaim(s.Desired, claim.Ref) }) {
			found.Found.Insert(claim.UID)
		}
	}
	for _, unlisted := range claims.Unlisted {
		found.ClaimsListed.Delete(unlisted.Namespace)
	}
	j.footprint = found
	return err
}

// cleanUp deletes what a failed upgrade or rollback added to the release.
func (x *executor) cleanUp() error {
	added := slices.DeleteFunc(slices.Clone(x.job.Steps), func(s *step) bool {
		return s.Action != plan.Create || len(s.Stored) > 0
	})
	var writes []*plan.Write
	if err := x.retryWrite(func() (err error) {
		writes, err = mapEach(added, func(s *step) (*plan.Write, error) {
			live, err := x.cluster.Get(x.ctx, s.Ref)
			owner, _ := release.Owner(live)
			return &plan.Write{Ref: s.Ref, Live: live, Deletes: owner == x.job.ID}, err
		})
		return errors.Join(err, x.cluster.Discover(x.ctx)) // It may have added a CRD.
	}); err != nil {
		return err
	}
	byUser := writesByUser{}
	byUser.add(x.Engine, writes)
	if err := byUser.predict(x.ctx, &x.job.footprint); err != nil {
		return err
	}
	var left []error
	for _, w := range writes {
		if w.Spared != nil {
			left = append(left, errors.New(w.WhySpared(x.job.Namespace)))
		}
	}
	return errors.Join(append(left, forEach(writes, func(w *plan.Write) error {
		if !w.Deletes {
			return nil
		}
		return x.blame(w.Ref, x.write(&step{Ref: w.Ref, Action: plan.Delete, UID: string(release.UID(w.Live)), Retains: w.Retains}))
	}))...)
}

// releaseClaims makes sure that a StatefulSet's claims outlive it. Its controller
// must first have seen the new policy, or it would claim them again; and it leaves
// the claims of unready pods marked, so we unmark them.
func (x *executor) releaseClaims(s *step) error {
	var set map[string]any
	if err := x.edit(s.Ref, func(live map[string]any) map[string]any {
		set = plan.Retaining(live, plan.WhenDeleted, plan.WhenScaled)
		return set
	}); err != nil || set == nil {
		return err
	}
	if err := x.await(awaited{s.Ref, cluster.Observed}); err != nil {
		return err
	}
	claims, err := x.cluster.Inventory(x.ctx, []plan.Search{plan.ClaimsIn(s.Namespace)})
	if err != nil {
		return err
	}
	if len(claims.Unlisted) > 0 {
		return errors.New("it stays, since its claims cannot be listed and might go with it")
	}
	return forEach(claims.Items, func(claim plan.Item) error {
		owners := plan.OwnersBesides(set, claim)
		if len(owners) == len(claim.Owners) {
			return nil
		}
		return x.disown(claim.Ref, owners)
	})
}

func (x *executor) disown(claim release.Ref, remaining []metav1.OwnerReference) error {
	err := x.edit(claim, func(live map[string]any) map[string]any {
		edited := release.InNamespace(live, claim.Namespace)
		edited.SetOwnerReferences(remaining)
		return edited.Object
	})
	if err != nil {
		return fmt.Errorf("it stays, since %s would go with it: %w", claim, err)
	}
	return nil
}

// An adoption is an object that a job takes over, with the marks that it had.
type adoption struct {
	release.Key
	Owner     release.ID `json:"owner"`
	ManagedBy string     `json:"managedBy"`
}

func adoptionOf(o *object) adoption {
	owner, _ := release.Owner(o.Live)
	labels := (&unstructured.Unstructured{Object: o.Live}).GetLabels()
	return adoption{Key: o.Key(), Owner: owner, ManagedBy: labels[release.ManagedByLabel]}
}

// handBack gives an adopted object its earlier marks, so that its earlier release
// can have it again.
func (x *executor) handBack(s *step) error {
	return x.edit(s.Ref, func(live map[string]any) map[string]any {
		if owner, _ := release.Owner(live); owner != x.job.ID {
			return live
		}
		edited, was := release.InNamespace(live, s.Namespace), s.HandBack
		for _, mark := range [][3]string{
			{"annotations", release.OwnerNameAnnotation, was.Owner.Name},
			{"annotations", release.OwnerNamespaceAnnotation, was.Owner.Namespace},
			{"labels", release.ManagedByLabel, was.ManagedBy},
		} {
			unstructured.RemoveNestedField(edited.Object, "metadata", mark[0], mark[1])
			if mark[2] != "" {
				_ = unstructured.SetNestedField(edited.Object, mark[2], "metadata", mark[0], mark[1]) // Both are maps.
			}
		}
		return edited.Object
	})
}

// edit patches an object, if it exists, into what change returns for it.
func (x *executor) edit(ref release.Ref, change func(live map[string]any) map[string]any) error {
	return x.retryWrite(func() error { return editLive(x.ctx, x.cluster, ref, change) })
}

func editLive(ctx context.Context, c *cluster.Client, ref release.Ref, change func(map[string]any) map[string]any) error {
	live, err := c.Get(ctx, ref)
	if err != nil || live == nil {
		return err
	}
	edited := &merge.Result{Input: merge.Input{Live: live}, Object: change(live)}
	if !edited.Empty() {
		_, err = c.Writer().Update(ctx, ref, edited)
	}
	return err
}
