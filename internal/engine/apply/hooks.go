package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// locateHook returns where a hook's object is. Its kind may have only just been
// defined.
func (x *executor) locateHook(hook release.Document) (release.Ref, error) {
	if err := x.awaitKind(hook.Ref); err != nil {
		return hook.Ref, x.blame(hook.Ref, err)
	}
	namespaced, _ := x.cluster.APIs().Scope(hook.Ref)
	ref := hook.Placed(namespaced, x.Namespace)
	if ref.Name == "" {
		ref.Name = x.hookNames[target.Digest(hook.Object)]
	}
	return ref, nil
}

// suffixLength is how many characters the server would add to a generateName.
const suffixLength = 5

// CreateHook implements helm.Executor.
func (x *executor) CreateHook(hook release.Document) error {
	ref, err := x.locateHook(hook)
	if err != nil || x.skipsHook(ref) {
		return err
	}
	if update := x.displacement(ref, plan.Update); update != nil {
		return x.blame(ref, x.retry(func() error { return x.put(x.ctx, x.cluster.Writer(), update) }))
	}
	if slices.Contains(x.LeftHooks, release.Ref{Kind: hook.Kind, Name: hook.Name}) {
		if err := x.removeHook(ref); err != nil {
			return x.blame(ref, err)
		}
	}
	object := release.InNamespace(hook.Object, ref.Namespace)
	if hook.Name == "" { // Were the server to name it, a second try would run it twice.
		prefix := object.GetGenerateName()
		ref.Name = prefix[:min(len(prefix), validation.DNS1123LabelMaxLength-suffixLength)] + rand.String(suffixLength)
		x.hookNames[target.Digest(hook.Object)] = ref.Name
		object.SetName(ref.Name)
	}
	return x.blame(ref, x.awaitQuota(ref, func() error { return x.createHook(ref, object.Object) }))
}

// createHook creates a hook's object through passing faults, and notes it as the run's.
func (x *executor) createHook(ref release.Ref, object map[string]any) error {
	var uncertain bool
	return x.retry(func() error {
		created, err := x.cluster.Writer().Create(x.ctx, ref, object)
		if uncertain && apierrors.IsAlreadyExists(err) { // The first try arrived.
			created, err = x.cluster.Get(x.ctx, ref)
		}
		if created != nil {
			x.made.Hooks.Insert(release.UID(created))
		}
		uncertain = err != nil
		return err
	})
}

// AwaitHook implements helm.Executor.
func (x *executor) AwaitHook(hook release.Document) error {
	ref, err := x.locateHook(hook)
	if err != nil || x.skipsHook(ref) || !release.RunsProgram(ref.Kind) {
		return err
	}
	switch err := x.await(awaited{ref, cluster.Finished}); {
	case err == nil:
		return nil
	case x.testing: // Its policy may delete it next.
		x.readLogs(ref, func(_ bool, title, text string) { x.addEvidence("The "+title, text) })
		return fmt.Errorf("test %w", err)
	default:
		return fmt.Errorf("hook %w", err)
	}
}

// DeleteHook implements helm.Executor.
func (x *executor) DeleteHook(hook release.Document) error {
	ref, err := x.locateHook(hook)
	if err != nil || x.skipsHook(ref) {
		return err
	}
	return x.blame(ref, x.removeHook(ref))
}

func (w *Work) skipsHook(hook release.Ref) bool { return w.displacement(hook, plan.Keep) != nil }

// displacement returns the step that does an action to the object of a hook's name, if any.
func (w *Work) displacement(hook release.Ref, action plan.ObjectAction) *Step {
	for _, s := range w.Displaced {
		if s.Action == action && s.Key() == hook.Key() {
			return s
		}
	}
	return nil
}

// mayReplace reports whether a hook may delete the live object of its name.
func (w *Work) mayReplace(live map[string]any) bool {
	uid := release.UID(live)
	owner, _ := release.Owner(live)
	approved := slices.ContainsFunc(w.Displaced, func(s *Step) bool { return s.UID == uid })
	return approved || owner == w.ID || target.MadeByHook(live) || release.Terminating(live)
}

func (w *Work) checkDisplaced(ctx context.Context, c *target.Cluster, s *Step) error {
	if s.Action == plan.Keep {
		return nil
	}
	live, err := c.Get(ctx, s.Ref)
	switch {
	case apierrors.IsForbidden(err):
		return nil
	case live != nil && !w.mayReplace(live):
		return stale("%s, which a hook would replace, was created by someone else", s.Ref)
	default:
		return err
	}
}

// removeHook deletes the object that has a hook's name.
func (x *executor) removeHook(ref release.Ref) error {
	live, err := get(x.ctx, x.cluster, ref)
	switch {
	case apierrors.IsForbidden(err): // The plan has said that it cannot see it.
		return x.remove(ref, "")
	case err != nil, live == nil:
		return err
	case !x.mayReplace(live) && !x.made.Hooks.Has(release.UID(live)):
		return errors.New("someone else created it during this run, and a hook would replace it")
	}
	if !x.made.Hooks.Has(release.UID(live)) && x.tookTime() {
		if err := x.checkLossesAgain(&Step{Ref: ref, Action: plan.Delete}); err != nil {
			return err
		}
	}
	return x.remove(ref, release.UID(live))
}
