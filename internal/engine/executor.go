package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// An executor carries out one job. It holds a context because Helm's actions,
// which call it, pass none.
type executor struct {
	*Engine
	ctx      context.Context
	job      *job
	progress func(plan.Event)
	started  time.Time
	// run identifies the lease that is held, if any.
	run string
	// hookNames holds the names made for hooks with generateName, by their digest.
	hookNames map[string]string
	// converging says that the writes of the release's own objects have begun.
	converging bool
	checked    bool

	mu sync.Mutex
	// evidence holds events and logs, which are too long for a release's record.
	evidence []string
}

func (e *Engine) execute(ctx context.Context, j *job, progress func(plan.Event)) error {
	x := &executor{Engine: e, ctx: ctx, job: j, progress: progress, started: time.Now(), hookNames: map[string]string{}}
	held, release, err := x.takeLease()
	if err != nil {
		return err
	}
	defer release()
	x.ctx = held

	if err = x.apply(); err == nil {
		return nil
	}
	if cause := context.Cause(held); errors.Is(cause, cluster.ErrLeaseLost) {
		err = errors.Join(cause, err)
	}
	return fmt.Errorf("%w%s", err, strings.Join(x.evidence, ""))
}

func (x *executor) apply() error {
	j := x.job
	if err := x.checkFreshOnce(); err != nil {
		return err
	}
	if err := x.writeAll(j.Prerequisites); err != nil {
		return err
	}
	if j.Action == plan.Repair {
		return x.Converge()
	}
	if err := context.Cause(x.ctx); err != nil { // Helm's action would begin a revision regardless.
		return err
	}
	operation := j.Operation
	operation.Run = x.run
	err := x.store.Run(operation, x)
	if err != nil && j.CleanupOnFail && x.converging && x.ctx.Err() == nil && j.Action != plan.Install {
		return errors.Join(err, x.cleanUp())
	}
	return err
}

// checkFreshOnce checks the job before its first write, and not after it.
func (x *executor) checkFreshOnce() error {
	if x.checked {
		return nil
	}
	x.checked = true
	if err := x.retryWrite(func() error { return x.checkFresh(x.ctx, x.job, false) }); err != nil {
		return err
	}
	if err := x.checkLosses(x.job.destructiveSteps()...); err != nil {
		return err
	}
	return x.takeFootprint()
}

func (x *executor) addEvidence(title, text string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	text = x.config.Secrets.Text(strings.TrimRight(text, "\n"))
	x.evidence = append(x.evidence, "\n"+title+"\n  "+strings.ReplaceAll(text, "\n", "\n  "))
}

func (x *executor) report(object release.Ref, done bool, message string) {
	secrets := x.config.Secrets
	object.Name = secrets.Name(object.Name)
	x.progress(plan.Event{Stage: plan.Working, ID: x.job.ID, Action: x.job.Action, Object: &object, Done: done, Message: secrets.Name(message)})
}

// blame names the object that an error is about, and masks the server's words
// before they can reach the screen or the release's description.
func (x *executor) blame(object release.Ref, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", object, x.config.Secrets.Error(err))
}

// Converge implements helm.Executor.
func (x *executor) Converge() error {
	if x.hasWritten() {
		if err := x.checkLossesAgain(x.job.Steps...); err != nil {
			return err
		}
	}
	x.converging = true
	if err := x.writeAll(x.job.Steps); err != nil {
		return err
	}
	if err := forEach(x.job.DoomedPods, func(s *step) error {
		if err := x.remove(s.Ref, types.UID(s.UID)); !apierrors.IsConflict(err) { // A conflict is with its successor.
			return x.blame(s.Ref, err)
		}
		return nil
	}); err != nil {
		return err
	}
	return x.await(x.job.goals()...)
}
