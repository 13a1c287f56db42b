package engine

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// An executor carries out one job. It holds a context because Helm's actions,
// which call it, pass none.
type executor struct {
	*Engine
	ctx      context.Context
	job      *job
	progress func(plan.Event)
	// hookNames holds the names that the server generated, by template.
	hookNames map[string]string
}

func (e *Engine) execute(ctx context.Context, j *job, progress func(plan.Event)) error {
	if err := e.checkFresh(ctx, j); err != nil {
		return err
	}
	x := &executor{Engine: e, ctx: ctx, job: j, progress: progress, hookNames: map[string]string{}}
	if err := x.writeAll(j.Prerequisites); err != nil {
		return err
	}
	if j.Action == plan.Repair {
		return x.Converge()
	}
	return e.store.Run(j.Operation, x)
}

func (x *executor) report(object plan.Ref, done bool, message string) {
	secrets := x.config.Secrets
	object.Name = secrets.Name(object.Name)
	x.progress(plan.Event{Stage: plan.Working, ID: x.job.ID, Action: x.job.Action, Object: &object, Done: done, Message: secrets.Name(message)})
}

// blame names the object that an error is about, and masks the server's words
// before they can reach the screen or the release's description.
func (x *executor) blame(object plan.Ref, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", object, x.config.Secrets.Error(err))
}

// Converge implements helm.Executor.
func (x *executor) Converge() error {
	if err := x.writeAll(x.job.Steps); err != nil || !x.job.Wait {
		return err
	}
	var goals []awaited
	for _, s := range x.job.Steps {
		switch {
		case s.Unreadable, s.Action == "" && x.job.Action == plan.Repair:
		case s.Action == plan.Delete && x.job.Action == plan.Uninstall:
			goals = append(goals, awaited{s.Ref, cluster.Gone})
		case s.Desired != nil && cluster.HasReadiness(s.Ref):
			goals = append(goals, awaited{s.Ref, cluster.Ready})
		}
	}
	return x.await(goals...)
}

// locateHook returns where a hook's object is. Its kind may have only just been
// defined.
func (x *executor) locateHook(hook helm.Document) (plan.Ref, error) {
	if err := x.awaitKind(hook.Ref); err != nil {
		return hook.Ref, x.blame(hook.Ref, err)
	}
	namespaced, _ := x.cluster.APIs().Scope(hook.Ref)
	ref := placed(hook.Ref, namespaced, x.job.Namespace)
	if ref.Name == "" {
		ref.Name = x.hookNames[hook.Template]
	}
	return ref, nil
}

// CreateHook implements helm.Executor.
func (x *executor) CreateHook(hook helm.Document) error {
	ref, err := x.locateHook(hook)
	if err != nil {
		return err
	}
	var uncertain bool
	return x.blame(ref, x.persist(func() error {
		created, err := x.cluster.Writer().Create(x.ctx, ref, inNamespace(hook.Object, ref.Namespace).Object)
		if uncertain && apierrors.IsAlreadyExists(err) { // The first try arrived.
			return nil
		}
		uncertain, x.hookNames[hook.Template] = err != nil, refOf(created).Name
		return err
	}))
}

// AwaitHook implements helm.Executor.
func (x *executor) AwaitHook(hook helm.Document) error {
	ref, err := x.locateHook(hook)
	if err != nil || !slices.Contains([]string{"Job", "Pod"}, ref.Kind) {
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
	if err != nil {
		return err
	}
	return x.blame(ref, x.remove(ref, ""))
}
