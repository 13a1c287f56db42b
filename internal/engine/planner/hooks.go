package planner

import (
	"context"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// hooks lists the hooks of a revision that will run, and tries their creation. It also
// returns the kinds that are known after them.
func (v observer) hooks(ctx context.Context, r *helm.Revision) ([]*object, kinds, error) {
	if v.options.NoHooks {
		return nil, v.kinds, nil
	}
	var deployed []release.Document
	if base := v.history.Base(); base != nil {
		deployed = base.Hooks
	}
	var hooks []*object
	for _, run := range r.HookRuns(v.action) {
		before := plan.Counterparts(run.Documents, deployed)
		for i, document := range run.Documents {
			hook := &object{ObjectFacts: *plan.Compared(document, before[i])}
			hook.Ref = v.kinds.locate(document.Ref)
			hook.Role, hook.Event = plan.RoleHook, run.Event
			hook.Desired = release.InNamespace(document.Object, hook.Namespace).Object
			hook.Generated = v.generated[document.Ref]
			hook.Lingers, hook.DeletedAfter = run.Lingers(), run.DeletedAfter()
			hook.Unserved, hook.newSchema = !v.cluster.APIs().Serves(hook.Ref), v.kinds.getsNewSchema(hook.Ref)
			hook.replace = run.Replaces() || v.history.LeftBehind(run)
			hooks = append(hooks, hook)
			v.kinds = v.kinds.with([]*object{hook})
		}
	}
	others := sync.OnceValues(func() ([]*helm.History, error) { return v.allHistories(ctx) })
	return hooks, v.kinds, parallel.Each(hooks, func(hook *object) error {
		if err := v.tryCreate(ctx, hook); err != nil || !hook.replace {
			return err
		}
		return v.displaced(ctx, hook, others)
	})
}

// displaced looks at the object that Helm deletes before it creates a hook.
func (v observer) displaced(ctx context.Context, hook *object, others histories) error {
	if hook.DryRun.Refusal == nil && hook.DryRun.Skipped == "" { // The dry run found the name free.
		return nil
	}
	live, err := v.cluster.Get(ctx, hook.Ref)
	if err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	hook.Unreadable = err != nil
	if live != nil && !release.Terminating(live) {
		hook.Displaced, hook.uid = live, release.UID(live)
		if hook.Stranger, err = v.strangerOf(hook, others); err != nil {
			return err
		}
	}
	if !hook.DryRun.Refusal.Is("AlreadyExists") {
		return nil
	}
	deletion, err := cluster.Try(ctx, v.dryDelete(hook))
	hook.DryRun.Refusal = deletion.Refusal
	return err
}

// strangerOf says whose a displaced object is, unless it is this release's. Helm
// does not mark a hook with its release, so the records must tell. One that none
// of them knows is from an earlier installation: an uninstall leaves hooks behind.
func (v observer) strangerOf(hook *object, others histories) (string, error) {
	// An item of a List is not.
	marked := release.Text(hook.Desired, "metadata", "annotations", release.HookAnnotation) != ""
	has, ran := v.history.Hook(hook.Ref)
	switch owner, owned := release.Owner(hook.Displaced); {
	case owned && owner != v.goal.ID:
		return "belongs to release " + owner.String(), nil
	case owned:
		return "", nil
	case !target.MadeByHook(hook.Displaced) && (marked || merge.Input{Live: hook.Displaced}.ByHand(nil)):
		return "no hook made", nil
	case ran:
		return "", nil
	}
	all, err := others()
	for _, other := range all {
		if theyHave, theyRan := other.Hook(hook.Ref); theyRan || theyHave && !has {
			return "a hook of release " + other.Head().ID.String() + " made", nil
		}
	}
	return "", err
}

// histories reads those of other releases, which only tell whose hook made an object.
type histories func() ([]*helm.History, error)

// allHistories reads those of all releases, or of a namespace's if the user may see no others.
func (v observer) allHistories(ctx context.Context) ([]*helm.History, error) {
	heads, err := v.cluster.Store.Heads(ctx, "", "")
	if apierrors.IsForbidden(err) {
		heads, err = v.cluster.Store.Heads(ctx, v.goal.Namespace, "")
	}
	if err != nil {
		return nil, err
	}
	found, err := parallel.Map(heads, func(head helm.Entry) (*helm.History, error) {
		history, _ := v.cluster.Store.History(ctx, head.ID) // A damaged record tells nothing.
		return history, ctx.Err()
	})
	return slices.DeleteFunc(found, func(h *helm.History) bool { return h == nil }), err
}
