package engine

import (
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
)

// locateHook returns where a hook's object is. Its kind may have only just been
// defined.
func (x *executor) locateHook(hook helm.Document) (release.Ref, error) {
	if err := x.awaitKind(hook.Ref); err != nil {
		return hook.Ref, x.blame(hook.Ref, err)
	}
	namespaced, _ := x.cluster.APIs().Scope(hook.Ref)
	ref := placed(hook.Ref, namespaced, x.job.Namespace)
	if ref.Name == "" {
		ref.Name = x.hookNames[digest(hook.Object)]
	}
	return ref, nil
}

// suffixLength is how many characters the server would add to a generateName.
const suffixLength = 5

// CreateHook implements helm.Executor.
func (x *executor) CreateHook(hook helm.Document) error {
	ref, err := x.locateHook(hook)
	if err != nil || x.job.skipsHook(ref) {
		return err
	}
	if slices.Contains(x.job.LeftHooks, release.Ref{Kind: hook.Kind, Name: hook.Name}) {
		if err := x.removeHook(ref); err != nil {
			return x.blame(ref, err)
		}
	}
	object := release.InNamespace(hook.Object, ref.Namespace)
	if hook.Name == "" { // Were the server to name it, a second try would run it twice.
		prefix := object.GetGenerateName()
		ref.Name = prefix[:min(len(prefix), validation.DNS1123LabelMaxLength-suffixLength)] + rand.String(suffixLength)
		x.hookNames[digest(hook.Object)] = ref.Name
		object.SetName(ref.Name)
	}
	var uncertain bool
	return x.blame(ref, x.retryWrite(func() error {
		created, err := x.cluster.Writer().Create(x.ctx, ref, object.Object)
		if uncertain && apierrors.IsAlreadyExists(err) { // The first try arrived.
			created, err = x.cluster.Get(x.ctx, ref)
		}
		if created != nil {
			x.job.footprint.Hooks.Insert(release.UID(created))
		}
		uncertain = err != nil
		return err
	}))
}

// AwaitHook implements helm.Executor.
func (x *executor) AwaitHook(hook helm.Document) error {
	ref, err := x.locateHook(hook)
	if err != nil || x.job.skipsHook(ref) || !slices.Contains([]string{"Job", "Pod"}, ref.Kind) {
		return err
	}
	if err := x.await(awaited{ref, cluster.Finished}); err != nil {
		return fmt.Errorf("hook %w", err)
	}
	return nil
}

// DeleteHook implements helm.Executor.
func (x *executor) DeleteHook(hook helm.Document) error {
	ref, err := x.locateHook(hook)
	if err != nil || x.job.skipsHook(ref) {
		return err
	}
	return x.blame(ref, x.removeHook(ref))
}
