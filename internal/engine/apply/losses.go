package apply

import (
	"context"
	"errors"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// destructiveSteps returns the steps that may destroy something, among others.
func (w *Work) destructiveSteps() []*Step {
	return slices.Concat(w.Prerequisites, w.Steps, w.Displaced)
}

// Writes returns those of the work that may destroy something, as they would be now.
func (w *Work) Writes(ctx context.Context, c *target.Cluster) (target.Writes, error) {
	return liveWrites(ctx, c, w.destructiveSteps())
}

func liveWrites(ctx context.Context, c *target.Cluster, steps []*Step) (target.Writes, error) {
	writes, err := parallel.Map(steps, func(s *Step) (*plan.Write, error) {
		deletes := s.Action == plan.Delete || s.Action == plan.Recreate
		harmless := !deletes && !s.Destructive && !plan.MakesClaims(s.Desired)
		if harmless || s.Action == "" || s.Action == plan.Keep || s.Unreadable {
			return nil, nil
		}
		live, err := get(ctx, c, s.Ref)
		w := &plan.Write{Ref: s.Ref, Live: live, Next: s.Desired, Deletes: deletes && live != nil, Retains: s.Retains}
		if !deletes && live != nil {
			w.Next = s.Merge(live).Object
		}
		return w, err
	})
	writes = slices.DeleteFunc(writes, func(w *plan.Write) bool { return w == nil || len(w.Searches()) == 0 })
	return target.Writes{By: c, Writes: writes}, err
}

// get reads an object through passing faults.
func get(ctx context.Context, c *target.Cluster, ref release.Ref) (live map[string]any, err error) {
	err = cluster.Retry(ctx, func() error {
		live, err = c.Get(ctx, ref)
		return err
	})
	return live, err
}

// CheckConsent returns a Refusal if predicted writes destroy more than was approved.
func (w *Work) CheckConsent(writes []*plan.Write) error {
	if by, lost := w.Consent.Exceeded(writes); by != nil {
		return stale("%s would now go with %s", lost.Ref, by.Ref)
	}
	return nil
}

// checkLosses looks again before steps are written, since earlier releases and
// hooks may have taken long.
func (x *executor) checkLosses(steps ...*Step) error {
	live, err := liveWrites(x.ctx, x.cluster, steps)
	if err != nil {
		return err
	}
	inventory, writes, err := target.Survey(x.ctx, live)
	if err != nil {
		return err
	}
	inventory.Predict(writes)
	x.Consent.RanHooks = len(x.made.Hooks) > 0
	return x.CheckConsent(writes)
}

// checkLossesAgain is checkLosses when it is too late for a refusal, which would
// say that nothing was written.
func (x *executor) checkLossesAgain(steps ...*Step) error {
	err := x.checkLosses(steps...)
	if Refused(err) {
		return errors.New(err.Error())
	}
	return err
}

// tookTime reports whether a command has run, or a hook or an object been written, since the last check.
func (x *executor) tookTime() bool { return x.converging || x.ranCommands || len(x.made.Hooks) > 0 }
