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

// hookRuns returns the hooks of a revision that an action runs, in order. Tests that are
// asked for run even without other hooks.
func hookRuns(r *helm.Revision, action plan.Action, options release.Options, tests release.TestRun) []helm.Hook {
	var runs []helm.Hook
	if !options.NoHooks || action == plan.Test {
		runs = r.HookRuns(action)
	}
	if options.Test {
		runs = append(runs, r.HookRuns(plan.Test)...)
	}
	return slices.DeleteFunc(runs, func(hook helm.Hook) bool { return !tests.Includes(hook.Name) })
}

// hooks lists the hooks of a revision that will run, and tries their creation. It also
// returns the kinds that are known after them.
func (v observer) hooks(ctx context.Context, r *helm.Revision) ([]*object, kinds, error) {
	var deployed []release.Document
	if v.action == plan.Test {
		deployed = r.Hooks
	} else if base := v.history.Base(); base != nil {
		deployed = base.Hooks
	}
	var hooks []*object
	for _, run := range hookRuns(r, v.action, v.options, v.goal.Tests) {
		before := plan.Counterparts(run.Documents, deployed)
		for i, document := range run.Documents {
			hook := &object{ObjectFacts: *plan.Compared(document, before[i])}
			hook.Ref = v.kinds.locate(document.Ref)
			hook.Role, hook.Event = plan.RoleHook, run.Event
			hook.Desired = release.InNamespace(document.Object, hook.Namespace).Object
			hook.Generated = v.generated[document.Ref]
			hook.Lingers, hook.DeletedAfter = run.Lingers(), run.DeletedAfter()
			hook.Unserved, hook.newSchema = !v.cluster.APIs().Serves(hook.Ref), v.kinds.getsNewSchema(hook.Ref)
			hook.replace = run.Replaces() || v.history.LeftBehind(run) || !hook.IsCRD() && v.leavesManifest(r, hook.Ref)
			hooks = append(hooks, hook)
			v.kinds = v.kinds.with([]*object{hook})
		}
	}
	others := v.otherHistories(ctx)
	return hooks, v.kinds, parallel.Each(hooks, func(hook *object) error {
		switch err := v.tryCreate(ctx, hook); {
		case err != nil, hook.DryRun.Refusal == nil && hook.DryRun.Skipped == "": // The dry run found the name free.
			return err
		case hook.replace:
			return v.displaced(ctx, hook, others)
		case hook.IsCRD():
			return v.redefined(ctx, hook, others)
		default:
			return nil
		}
	})
}

// redefined makes a hook update a CRD that the release has made. Helm would neither
// delete it nor get past it.
func (v observer) redefined(ctx context.Context, hook *object, others histories) error {
	live, err := v.cluster.Get(ctx, hook.Ref)
	if apierrors.IsForbidden(err) { // The refusal of its creation stands.
		return nil
	}
	if err != nil || live == nil || release.Terminating(live) {
		return err
	}
	if stranger, err := v.strangerOf(hook.Ref, hook.Desired, live, others); stranger != "" || err != nil {
		return err
	}
	hook.Live, hook.uid = live, release.UID(live)
	for _, as := range []section{asHooks, asMembers, inFolder} {
		hook.versions = append(hook.versions, v.in(v.history.Recent, as, hook.Ref)...)
	}
	hook.merge()
	hook.Drift = nil
	return v.tryUpdate(ctx, hook)
}

// displaced looks at the object that Helm deletes before it creates a hook.
func (v observer) displaced(ctx context.Context, hook *object, others histories) error {
	live, err := v.cluster.Get(ctx, hook.Ref)
	if err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	hook.Unreadable = err != nil
	if live != nil && !release.Terminating(live) {
		hook.Displaced, hook.uid = live, release.UID(live)
		if hook.Stranger, err = v.strangerOf(hook.Ref, hook.Desired, live, others); err != nil {
			return err
		}
	}
	if refusal := hook.DryRun.Refusal; !refusal.Is("AlreadyExists") && (live == nil || !refusal.ByPredecessor()) {
		return nil
	}
	deletion, err := cluster.Try(ctx, v.dryDelete(hook))
	hook.DryRun.Refusal = deletion.Refusal
	return err
}

// strangerOf says whose the live object of a hook's name is, unless it is this release's.
// Helm does not mark a hook with its release, so the records must tell. One that none
// of them knows is from an earlier installation: an uninstall leaves hooks behind.
func (v observer) strangerOf(ref release.Ref, hook, live map[string]any, others histories) (string, error) {
	has, ran := v.history.Hook(ref)
	switch owner, owned := release.Owner(live); {
	case owned && owner != v.goal.ID:
		return "belongs to release " + owner.String(), nil
	case owned, !release.IsHook(live) && v.fromFolder(ref, live) != nil:
		return "", nil
	case !target.MadeByHook(live) && (release.IsHook(hook) || merge.Input{Live: live}.ByHand(nil)):
		return "no hook made", nil
	case ran:
		return "", nil
	}
	all, err := others()
	for _, other := range all {
		if theyHave, theyRan := other.Hook(ref); theyRan || theyHave && !has {
			return "a hook of release " + other.Head().ID.String() + " made", nil
		}
	}
	return "", err
}

// histories reads those of other releases, which only tell whose hook made an object.
type histories func() ([]*helm.History, error)

func (v observer) otherHistories(ctx context.Context) histories {
	return sync.OnceValues(func() ([]*helm.History, error) { return v.allHistories(ctx) })
}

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
