package apply

import (
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// releaseClaims makes sure that a StatefulSet's claims outlive it. Its controller
// must first have seen the new policy, or it would claim them again; and it leaves
// the claims of unready pods marked, so we unmark them.
func (x *executor) releaseClaims(s *Step) error {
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
	claims, err := x.cluster.Inventory(x.ctx, plan.ClaimsIn(s.Namespace))
	if err != nil {
		return err
	}
	if len(claims.Unlisted) > 0 {
		return errors.New("it stays, since its claims cannot be listed and might go with it")
	}
	return parallel.Each(claims.Items, func(claim plan.Item) error {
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

// handBack gives an adopted object its earlier marks, so that its earlier release
// can have it again.
func (x *executor) handBack(s *Step) error {
	return x.edit(s.Ref, func(live map[string]any) map[string]any {
		if owner, _ := release.Owner(live); owner != x.ID {
			return live
		}
		edited, was := release.InNamespace(live, s.Namespace), s.HandBack
		for _, mark := range [][3]string{
			{"annotations", release.OwnerNameAnnotation, was.Owner.Name},
			{"annotations", release.OwnerNamespaceAnnotation, was.Owner.Namespace},
			{"annotations", release.HookAnnotation, was.Hook},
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
	return x.retry(func() error {
		live, err := x.cluster.Get(x.ctx, ref)
		if err != nil || live == nil {
			return err
		}
		if edited := (&merge.Result{Input: merge.Input{Live: live}, Object: change(live)}); !edited.Empty() {
			_, err = target.Update(x.ctx, x.cluster.Writer(), ref, edited)
		}
		return err
	})
}
