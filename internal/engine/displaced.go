package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// observeDisplaced looks at the object that Helm deletes before it creates a hook.
func (p *planner) observeDisplaced(ctx context.Context, hook *object) error {
	if hook.Trial.Refusal == nil && hook.Trial.Skipped == "" { // The dry run found the name free.
		return nil
	}
	live, err := p.cluster.Get(ctx, hook.Ref)
	if err != nil && !apierrors.IsForbidden(err) {
		return err
	}
	hook.Unreadable = err != nil
	if live != nil && !release.Terminating(live) {
		hook.Displaced, hook.uid = live, string(release.UID(live))
		if hook.Stranger, err = p.strangerOf(ctx, hook); err != nil {
			return err
		}
	}
	if refusal := hook.Trial.Refusal; refusal == nil || refusal.Reason != "AlreadyExists" {
		return nil
	}
	deletion, err := cluster.Try(ctx, func(ctx context.Context) error { return p.cluster.DryRun().Delete(ctx, hook.Ref, "") })
	hook.Trial.Refusal = deletion.Refusal
	return err
}

// strangerOf says whose a displaced object is, unless it is this release's. Helm
// does not mark a hook with its release, so the records must tell. One that none
// of them knows is from an earlier installation: an uninstall leaves hooks behind.
func (p *planner) strangerOf(ctx context.Context, hook *object) (string, error) {
	_, marked := hookMark.In(hook.Desired) // An item of a List is not.
	has, ran := p.history.Hook(hook.Ref)
	switch owner, owned := release.Owner(hook.Displaced); {
	case owned && owner != p.facts.ID:
		return "belongs to release " + owner.String(), nil
	case owned:
		return "", nil
	case !madeByHook(hook.Displaced) && (marked || merge.Input{Live: hook.Displaced}.ByHand(nil)):
		return "no hook made", nil
	case ran:
		return "", nil
	}
	others, err := p.otherHistories()
	for _, other := range others {
		if theyHave, theyRan := other.Hook(hook.Ref); theyRan || theyHave && !has {
			return "a hook of release " + other.Head().ID.String() + " made", nil
		}
	}
	return "", err
}

// histories reads those of all releases, or of a namespace's if the user may see no others.
func (e *Engine) histories(ctx context.Context, namespace string) ([]*helm.History, error) {
	heads, err := e.store.Heads(ctx, "", "")
	if apierrors.IsForbidden(err) {
		heads, err = e.store.Heads(ctx, namespace, "")
	}
	if err != nil {
		return nil, err
	}
	histories, err := mapEach(heads, func(head helm.Entry) (*helm.History, error) {
		history, _ := e.store.History(ctx, head.ID) // A damaged record tells nothing.
		return history, ctx.Err()
	})
	return slices.DeleteFunc(histories, func(h *helm.History) bool { return h == nil }), err
}

var hookMark = diff.Fields("metadata", "annotations", release.HookAnnotation)

// madeByHook does not count an object that a person copied from a chart.
func madeByHook(live map[string]any) bool {
	_, marked := hookMark.In(live)
	return marked && !merge.Input{Live: live}.ByHand(hookMark)
}

// displaced returns the steps that make room for the hooks.
func (p *planner) displaced() []*step {
	var steps []*step
	for _, hook := range p.hooks {
		s := &step{Ref: hook.Ref, UID: hook.uid, Unreadable: hook.Unreadable}
		switch {
		case hook.Write.HeldBack():
			s.Action = plan.Keep
		case hook.Displaced != nil:
			s.Action = plan.Delete
		case !hook.replace:
			continue
		}
		steps = append(steps, s)
	}
	return steps
}

func (j *job) skipsHook(hook release.Ref) bool {
	return slices.ContainsFunc(j.Displaced, func(s *step) bool { return s.Action == plan.Keep && s.Key() == hook.Key() })
}

// mayReplace reports whether a hook may delete the live object of its name.
func (j *job) mayReplace(live map[string]any) bool {
	uid := release.UID(live)
	owner, _ := release.Owner(live)
	approved := slices.ContainsFunc(j.Displaced, func(s *step) bool { return s.UID == string(uid) })
	return approved || j.footprint.Hooks.Has(uid) || owner == j.ID || madeByHook(live) || release.Terminating(live)
}

func (e *Engine) checkDisplaced(ctx context.Context, j *job, s *step) error {
	if s.Action == plan.Keep {
		return nil
	}
	live, err := e.cluster.Get(ctx, s.Ref)
	switch {
	case apierrors.IsForbidden(err):
		return nil
	case live != nil && !j.mayReplace(live):
		return stale("%s, which a hook would replace, was created by someone else", s.Ref)
	default:
		return err
	}
}

// removeHook deletes the object that has a hook's name.
func (x *executor) removeHook(ref release.Ref) error {
	var live map[string]any
	err := x.retryWrite(func() (err error) {
		live, err = x.cluster.Get(x.ctx, ref)
		return err
	})
	switch {
	case apierrors.IsForbidden(err): // The plan has said that it cannot see it.
		return x.remove(ref, "")
	case err != nil, live == nil:
		return err
	case !x.job.mayReplace(live):
		return errors.New("someone else created it during this run, and a hook would replace it")
	}
	if !x.job.footprint.Hooks.Has(release.UID(live)) && x.hasWritten() {
		if err := x.checkLossesAgain(&step{Ref: ref, Action: plan.Delete}); err != nil {
			return err
		}
	}
	return x.remove(ref, release.UID(live))
}
