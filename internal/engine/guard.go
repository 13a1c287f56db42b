package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// liveWrites returns the writes of steps that may destroy something, as they would be now.
func (e *Engine) liveWrites(ctx context.Context, steps []*step) ([]*plan.Write, error) {
	writes, err := mapEach(steps, func(s *step) (*plan.Write, error) {
		deletes := s.Action == plan.Delete || s.Action == plan.Recreate
		if s.Action == "" || s.Action == plan.Keep || s.Unreadable || !deletes && !s.Destructive && !plan.MakesClaims(s.Desired) {
			return nil, nil
		}
		var live map[string]any
		if err := cluster.Retry(ctx, func() (err error) {
			live, err = e.cluster.Get(ctx, s.Ref)
			return err
		}); err != nil {
			return nil, err
		}
		w := &plan.Write{Ref: s.Ref, Live: live, Next: s.Desired, Deletes: deletes && live != nil, Retains: s.Retains}
		if !deletes && live != nil {
			w.Next = s.merge(live).Object
		}
		return w, nil
	})
	return slices.DeleteFunc(writes, func(w *plan.Write) bool { return w == nil || len(w.Searches()) == 0 }), err
}

// destructiveSteps returns the steps that may destroy something, among others.
func (j *job) destructiveSteps() []*step { return slices.Concat(j.Prerequisites, j.Steps, j.Displaced) }

// checkLosses returns a refusal for each job whose writes would now destroy what
// its plan did not name.
func (r *run) checkLosses(ctx context.Context) (refusals []error) {
	engines, byUser := map[*job]*Engine{}, writesByUser{}
	for _, j := range r.chosen {
		engines[j], _ = r.engine.as(j.ServiceAccount, j.Namespace) // The check of its freshness has done the same.
	}
	writes, err := mapEach(r.chosen, func(j *job) ([]*plan.Write, error) {
		return engines[j].liveWrites(ctx, j.destructiveSteps())
	})
	if err == nil {
		for i, j := range r.chosen {
			byUser.add(engines[j], writes[i])
		}
		err = byUser.predict(ctx, nil)
	}
	for i, j := range r.chosen {
		refusals = append(refusals, cmp.Or(err, checkConsent(j.consent(), writes[i])))
	}
	return refusals
}

// checkConsent returns a refusal if the writes destroy more than was approved.
func checkConsent(consent plan.Consent, writes []*plan.Write) error {
	if by, lost := consent.Exceeded(writes); by != nil {
		return stale("%s would now go with %s", lost.Ref, by.Ref)
	}
	return nil
}

func (j *job) consent() plan.Consent {
	return plan.Consent{Losses: j.Losses, DataLoss: j.losesData, Undo: j.undone}
}

// checkLosses looks again before steps are written, since earlier releases and
// hooks may have taken long.
func (x *executor) checkLosses(steps ...*step) error {
	writes, err := x.liveWrites(x.ctx, steps)
	if err != nil {
		return err
	}
	byUser := writesByUser{}
	byUser.add(x.Engine, writes)
	if err := byUser.predict(x.ctx, nil); err != nil {
		return err
	}
	consent := x.job.consent()
	consent.Begun, consent.RanHooks = x.job.peers, len(x.job.footprint.Hooks) > 0
	return checkConsent(consent, writes)
}

// checkLossesAgain is checkLosses when it is too late for a refusal, which would
// say that nothing was written.
func (x *executor) checkLossesAgain(steps ...*step) error {
	err := x.checkLosses(steps...)
	if refused, ok := errors.AsType[*refusal](err); ok {
		return errors.New(refused.reason)
	}
	return err
}

// hasWritten reports whether a hook or an object has been written, which takes time.
func (x *executor) hasWritten() bool { return x.converging || len(x.job.footprint.Hooks) > 0 }
