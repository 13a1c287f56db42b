package planner

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// dryRunPods completes the facts with what follows from the writes: the pods that controllers will
// make, what those require, and the quotas that all must fit. It takes all releases, since one
// may change the namespace of another. Where nothing changes, it asks nothing.
func dryRunPods(ctx context.Context, releases []*planned, facts []*plan.Facts) error {
	schedule := plan.NewSchedule(facts)
	quotas := quotaLists{atRisk: schedule.MayOutgrowQuota()}
	return parallel.Each(releases, func(r *planned) error {
		objects := slices.Concat(r.Objects, r.Hooks)
		if len(objects) == 0 || r.request.NoPreflight {
			return nil
		}
		v := newObserver(r.subject, r.draft, r.action())
		workloads := slices.DeleteFunc(slices.Clone(objects), func(o *plan.ObjectFacts) bool {
			return !schedule.WorthTrying(&r.Facts, o)
		})
		err := parallel.Each(workloads, func(o *plan.ObjectFacts) error { return v.tryPod(ctx, o) })
		if err == nil {
			r.Surroundings, err = v.surroundings(ctx, schedule, objects, &quotas)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", r.ID, err)
		}
		return nil
	})
}

// tryPod makes a dry run of one pod of a workload, and of the claims that come with it.
func (v observer) tryPod(ctx context.Context, o *plan.ObjectFacts) (err error) {
	pod := o.Pod()
	if pod == nil {
		return nil
	}
	if o.PodDryRun, err = v.podDryRun(ctx, pod, o.DryRun.Refusal.NoNamespace()); err == nil {
		o.PodDryRun.Claims, err = v.claimDryRuns(ctx, o)
	}
	if err != nil {
		return fmt.Errorf("trying a pod of %s: %w", o.Ref, err)
	}
	return nil
}

// podDryRun tries a pod until it is refused for something else than an absent account or class.
// The server stops at its first objection, and the plan may well supply those.
func (v observer) podDryRun(ctx context.Context, pod *corev1.Pod, noNamespace bool) (*plan.PodDryRun, error) {
	dryRun := &plan.PodDryRun{Pod: pod.DeepCopy()}
	if noNamespace { // It will not have the accounts of the namespace that stands in for it.
		dryRun.Absent = append(dryRun.Absent, dropAccount(pod))
	}
	for {
		result, refusal, admitted, err := v.tryMade(ctx, pod)
		dryRun.Result = result
		if admitted != nil {
			dryRun.Pod = &corev1.Pod{}
			err = runtime.DefaultUnstructuredConverter.FromUnstructured(admitted, dryRun.Pod)
		}
		absent, dropped := dropAbsent(pod, refusal)
		if err != nil || !dropped {
			return dryRun, err
		}
		dryRun.Absent = append(dryRun.Absent, absent)
	}
}

// dropAbsent takes out of a pod what the server did not find, if that is why it refused it.
func dropAbsent(pod *corev1.Pod, refusal *release.Refusal) (absent release.Ref, dropped bool) {
	spec := &pod.Spec
	switch account := plan.ServiceAccountName(spec); {
	case account != "default" && refusal.Says(`serviceaccount "`+account+`" not found`):
		absent = dropAccount(pod)
	case spec.PriorityClassName != "" && refusal.Says("no PriorityClass with name"):
		absent = plan.PriorityClass
		absent.Name = spec.PriorityClassName
		spec.PriorityClassName, spec.Priority, spec.PreemptionPolicy = "", nil, nil
	case spec.RuntimeClassName != nil && refusal.Says(`RuntimeClass "`+*spec.RuntimeClassName+`" not found`):
		absent = plan.RuntimeClass
		absent.Name = *spec.RuntimeClassName
		spec.RuntimeClassName, spec.Overhead = nil, nil
	default:
		return absent, false
	}
	return absent, true
}

func dropAccount(pod *corev1.Pod) release.Ref {
	name := plan.ServiceAccountName(&pod.Spec)
	pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount = "", ""
	return release.Ref{APIVersion: "v1", Kind: "ServiceAccount", Namespace: pod.Namespace, Name: name}
}

// claimDryRuns tries the first new claim of each of a StatefulSet's templates.
func (v observer) claimDryRuns(ctx context.Context, o *plan.ObjectFacts) ([]plan.ClaimDryRun, error) {
	added := o.AddedClaims()
	dryRuns, err := parallel.Map(added, func(claims []corev1.PersistentVolumeClaim) (t plan.ClaimDryRun, _ error) {
		for _, claim := range claims {
			ref := release.Ref{APIVersion: claim.APIVersion, Kind: claim.Kind, Namespace: claim.Namespace, Name: claim.Name}
			contents, err := v.contents(ctx, ref)
			if err != nil {
				return t, err
			}
			if contents.Absent {
				t.Claims = append(t.Claims, claim)
			}
		}
		var err error
		if len(t.Claims) > 0 {
			t.Result, _, _, err = v.tryMade(ctx, &t.Claims[0])
		}
		return t, err
	})
	return slices.DeleteFunc(dryRuns, func(t plan.ClaimDryRun) bool { return len(t.Claims) == 0 }), err
}

// tryMade tries to create what a controller would. Beside the result, it returns the last refusal
// that it met, and the object as its own namespace admitted it.
func (v observer) tryMade(
	ctx context.Context, made runtime.Object,
) (result release.DryRunResult, last *release.Refusal, admitted map[string]any, err error) {
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(made)
	if err != nil {
		return result, nil, nil, err
	}
	ref := release.RefOf(object)
	result, admitted, err = v.tryNew(ctx, ref, object)
	if last = result.Refusal; last.NoNamespace() {
		result, last, err = v.validateElsewhere(ctx, ref, object, result)
	}
	return result, last, admitted, err
}
