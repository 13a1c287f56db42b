package apply

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// An executor carries out one Work. It holds a context because it is the
// helm.Executor, whose methods get none.
type executor struct {
	*Work
	cluster   *target.Cluster
	commander *Commander
	ctx       context.Context
	progress  func(plan.Event)
	started   time.Time

	// hookNames holds the names made for hooks with generateName, by their digest.
	hookNames map[string]string
	// converging says that the writes of the release's own objects have begun.
	converging bool
	// testing says that the hooks which run are tests.
	testing bool
	// ranCommands says that commands have run since the work was checked.
	ranCommands bool
	// beginOnce does what comes before the work's first write, and not after it.
	beginOnce func() error
	made      plan.Footprint

	mu sync.Mutex
	// evidence holds events and logs, which are too long for a release's record.
	evidence []string
}

// Apply carries out the work. It returns what that made, even if it failed.
func (w Work) Apply(
	ctx context.Context, c *target.Cluster, commander *Commander, progress func(plan.Event),
) (plan.Footprint, error) {
	x := &executor{Work: &w, cluster: c, commander: commander, ctx: ctx, progress: progress}
	x.started = time.Now()
	x.hookNames = map[string]string{}
	x.beginOnce = sync.OnceValue(x.begin)
	giveUp, err := x.takeLease()
	if err != nil {
		return x.made, err
	}
	defer giveUp()

	if err = x.apply(); err == nil { // The lease may have gone with the release's namespace.
		return x.made, commander.RunAt(ctx, &w, release.AfterUninstall, progress)
	}
	if cause := context.Cause(x.ctx); errors.Is(cause, cluster.ErrLeaseLost) && !errors.Is(err, cause) {
		err = errors.Join(cause, err)
	}
	return x.made, fmt.Errorf("%w%s", err, strings.Join(x.evidence, ""))
}

func (x *executor) apply() error {
	if err := x.beginOnce(); err != nil {
		return err
	}
	err := x.change()
	switch {
	case err == nil:
		err = x.failRevision(x.runCommands(release.AfterApply))
	case !Refused(err) && x.ctx.Err() == nil:
		err = errors.Join(err, x.runCommands(release.AfterFailure))
	}
	if err != nil && x.CleanupOnFail && x.converging && x.ctx.Err() == nil && x.Action != plan.Install &&
		x.Action != plan.Repair {
		return errors.Join(err, x.cleanUp())
	}
	return err
}

// begin checks the work, and runs the commands that come before its writes.
func (x *executor) begin() error {
	err := x.check()
	if Refused(err) && x.AfterPrepare {
		return fmt.Errorf("%w\nThe plan still held before this run's prepare commands", err)
	}
	if err != nil {
		return err
	}
	occasion := release.BeforeApply
	if x.Action == plan.Uninstall {
		occasion = release.BeforeUninstall
	}
	x.ranCommands = len(x.CommandsAt(occasion)) > 0
	return x.runCommands(occasion)
}

func (x *executor) runCommands(occasion release.Occasion) error {
	return x.commander.RunAt(x.ctx, x.Work, occasion, x.progress)
}

// change makes the writes, and runs the hooks and the tests.
func (x *executor) change() error {
	if err := x.writeAll(x.Prerequisites); err != nil {
		return err
	}
	if x.Action == plan.Repair {
		return x.Converge()
	}
	if err := context.Cause(x.ctx); err != nil { // The store would begin a revision regardless.
		return err
	}
	x.testing = x.Action == plan.Test
	err := x.cluster.Store.Run(x.Operation, x)
	if err == nil && x.Test && !x.testing {
		err = x.test()
	}
	return err
}

// test runs the tests of the revision that was just deployed.
func (x *executor) test() error {
	op := x.Operation
	op.Action, op.Head = plan.Test, helm.Entry{ID: x.ID, Revision: x.Head.Revision + 1, Status: release.Deployed}
	x.testing = true
	err := x.cluster.Store.Run(op, x)
	if errors.Is(err, helm.ErrOvertaken) { // It is too late for a refusal.
		return errors.New("another run has written a revision before the tests could run")
	}
	return x.failRevision(err)
}

// failRevision marks the revision that was just deployed as failed, if there is a cause. The next
// plan then tries it again.
func (x *executor) failRevision(cause error) error {
	if cause == nil {
		return nil
	}
	return errors.Join(cause, x.cluster.Store.FailDeployed(x.ID, x.Head.Revision+1, x.Before.Deployed, cause))
}

func (x *executor) check() error {
	if err := x.retry(func() error { return x.checkFresh(x.ctx, x.cluster, false) }); err != nil {
		return err
	}
	if err := x.checkLosses(x.destructiveSteps()...); err != nil {
		return err
	}
	return x.takeFootprint()
}

func (x *executor) addEvidence(title, text string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	text = x.cluster.Secrets.Text(strings.TrimRight(text, "\n"))
	x.evidence = append(x.evidence, "\n"+title+"\n  "+strings.ReplaceAll(text, "\n", "\n  "))
}

func (x *executor) report(object release.Ref, done bool, message string) {
	x.reportLog(object, done, message, "")
}

func (x *executor) reportLog(object release.Ref, done bool, message, log string) {
	secrets := x.cluster.Secrets
	object.Name = secrets.Name(object.Name)
	x.progress(plan.Event{
		Stage: plan.Working, ID: x.ID, Action: x.Action,
		Object: &object, Done: done, Message: secrets.Name(message), Log: secrets.Text(log),
	})
}

// blame names the object that an error is about, and masks the server's words
// before they can reach the screen or the release's description.
func (x *executor) blame(object release.Ref, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", object, x.cluster.Secrets.Error(err))
}

// Converge implements helm.Executor.
func (x *executor) Converge() error {
	if x.tookTime() {
		if err := x.checkLossesAgain(x.Steps...); err != nil {
			return err
		}
	}
	before, err := x.baseline()
	if err != nil {
		return err
	}
	x.converging = true
	if err := x.writeAll(x.Steps); err != nil {
		return err
	}
	if err := parallel.Each(x.PodsToRestart, func(s *Step) error {
		if err := x.remove(s.Ref, s.UID); !apierrors.IsConflict(err) { // A conflict is with its successor.
			return x.blame(s.Ref, err)
		}
		return nil
	}); err != nil {
		return err
	}
	return x.await(x.goals(before)...)
}
