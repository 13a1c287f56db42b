package apply

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

const (
	// establishment is how long a new CRD may take to be served, as in Helm.
	establishment = time.Minute
	// propagation is how long the server may take to act on a changed CRD, policy or quota.
	propagation = 10 * time.Second
	retryDelay  = 200 * time.Millisecond
)

// writeAll writes the steps in order, those of one kind at once. A write that is
// refused for a cause that later writes remove is repeated after them.
func (x *executor) writeAll(steps []*Step) error {
	var mu sync.Mutex
	var postponed []*Step
	current := writing
	for _, batch := range batches(steps) {
		if next := batch[0].phase(); next != current {
			current = next
			if err := x.await(x.finalizations(steps, next)...); err != nil {
				return err
			}
		}
		err := parallel.Each(batch, func(s *Step) error {
			err := x.write(s)
			if x.patience(s, err) > 0 {
				mu.Lock()
				defer mu.Unlock()
				postponed = append(postponed, s)
				return nil
			}
			return x.blame(s.Ref, err)
		})
		if err != nil {
			return err
		}
	}
	return parallel.Each(postponed, func(s *Step) error { return x.blame(s.Ref, x.writePatiently(s)) })
}

func (x *executor) write(s *Step) error {
	if s.Retains && (s.Action == plan.Delete || s.Action == plan.Recreate) {
		if err := x.releaseClaims(s); err != nil {
			return err
		}
	}
	switch s.Action {
	case plan.Keep:
		if s.HandBack != nil {
			return x.handBack(s)
		}
		return nil
	case plan.Delete:
		return x.retry(func() error { return x.delete(s) })
	case "":
		// Only a hook or a command can have removed it since the plan was checked.
		if s.Desired == nil || s.Shared || s.Unreadable || !x.HasHooks && !x.ranCommands {
			return nil
		}
	case plan.Recreate:
		if err := x.remove(s.Ref, s.UID); err != nil {
			return err
		}
	case plan.Create, plan.Update, plan.Adopt:
	}
	if s.NewSchema {
		if err := x.awaitSchema(s); err != nil {
			return err
		}
	}
	put := func() error { return x.retry(func() error { return x.put(x.ctx, x.cluster.Writer(), s) }) }
	var err error
	if s.Action == plan.Recreate { // Later writes may need what was there until now.
		err = x.awaitQuota(s.Ref, put)
	} else {
		err = put()
	}
	if err != nil || !x.ServerSide || s.Shared {
		return err
	}
	return x.retry(func() error { return x.cluster.HandBackToApply(x.ctx, s.Ref) })
}

// put creates the object, or patches the one that is there.
func (x *executor) put(ctx context.Context, writer cluster.Writer, s *Step) error {
	if s.Action == plan.Create && s.UID == "" || s.Action == plan.Recreate {
		if _, err := writer.Create(ctx, s.Ref, s.Desired); !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
	live, err := x.cluster.Get(ctx, s.Ref)
	if err == nil && release.Terminating(live) {
		live, err = nil, x.await(awaited{s.Ref, cluster.Gone})
	}
	if err != nil {
		return err
	}
	if live == nil {
		_, err = writer.Create(ctx, s.Ref, s.Desired)
		return err
	}
	owner, _ := release.Owner(live)
	if s.Action == plan.Create && !s.Shared && owner != x.ID && !plan.CameWithNamespace(live) {
		if x.ranCommands || x.AfterPrepare {
			return errMadeByCommand
		}
		return errors.New("someone else created it during this run")
	}
	_, wantsOwner := release.Owner(s.Desired)
	merged := s.Merge(live)
	if s.Action != "" && !merged.Empty() && (wantsOwner || s.Action != plan.Create || s.Is("", "Namespace")) {
		_, err = target.Update(ctx, writer, s.Ref, merged)
	}
	return err
}

// delete leaves alone an object that has since gone to another release, or that a
// hook has replaced.
func (x *executor) delete(s *Step) error {
	if !s.Unreadable {
		live, err := x.cluster.Get(x.ctx, s.Ref)
		if owner, owned := release.Owner(live); err != nil || release.UID(live) != s.UID || owned && owner != x.ID {
			return err
		}
	}
	return x.cluster.Writer().Delete(x.ctx, s.Ref, s.UID)
}

// remove deletes an object and waits until it is gone.
func (x *executor) remove(ref release.Ref, uid types.UID) error {
	if err := x.retry(func() error { return x.cluster.Writer().Delete(x.ctx, ref, uid) }); err != nil {
		return err
	}
	return x.await(awaited{ref, gone(uid)})
}

func (x *executor) retry(request func() error) error { return cluster.Retry(x.ctx, request) }

// awaitKind waits until discovery shows a kind whose CRD was just written.
func (x *executor) awaitKind(ref release.Ref) error {
	unserved := fmt.Errorf("%w after %s: %s in %s", cluster.ErrUnserved, establishment, ref.Kind, ref.APIVersion)
	ctx, cancel := x.cluster.WithTimeout(x.ctx, establishment, unserved)
	defer cancel()
	backoff := wait.Backoff{Duration: retryDelay / 2, Factor: 1.5, Cap: time.Second, Steps: math.MaxInt}
	if backoff.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		return x.cluster.APIs().Serves(ref) || x.cluster.Discover(ctx) == nil && x.cluster.APIs().Serves(ref), nil
	}) != nil {
		return context.Cause(ctx)
	}
	return nil
}

// awaitSchema gives the server a moment to take up a changed CRD. Until then it
// would drop the new fields without an error.
func (x *executor) awaitSchema(s *Step) error {
	if err := x.awaitKind(s.Ref); err != nil {
		return err
	}
	_ = wait.PollUntilContextTimeout(x.ctx, retryDelay, propagation/5, true, func(context.Context) (bool, error) {
		result, err := cluster.Try(x.ctx, func(ctx context.Context) error { return x.put(ctx, x.cluster.DryRun(), s) })
		return result.Refusal == nil && len(result.UnknownFields) == 0, err
	}) // Whatever is still wrong, the write itself reports.
	return nil
}
