package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// losses are what the plan of a job said would go with its writes.
type losses struct {
	Named []types.UID `json:"named"`
	// Complete says that the plan could look everywhere. Plans of the first release
	// of this plugin looked nowhere.
	Complete bool `json:"complete"`
}

func (p *planner) losses() losses {
	found := losses{Complete: true}
	for _, o := range slices.Concat(p.facts.Objects, p.facts.Hooks) {
		if o.Write == nil {
			continue
		}
		for _, item := range o.Write.Casualties {
			found.Named = append(found.Named, item.UID)
		}
		found.Complete = found.Complete && len(o.Write.Unlisted) == 0
	}
	return found
}

// liveWrites returns the writes of steps that may destroy something, as they would be now.
func (e *Engine) liveWrites(ctx context.Context, steps []*step) ([]*plan.Write, error) {
	writes, err := mapEach(steps, func(s *step) (*plan.Write, error) {
		deletes := s.Action == plan.Delete || s.Action == plan.Recreate
		if s.Action == "" || s.Action == plan.Keep || s.Unreadable || !deletes && !plan.MakesClaims(s.Desired) {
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
		err = byUser.foresee(ctx, nil)
	}
	for i, j := range r.chosen {
		refusals = append(refusals, cmp.Or(err, j.unforeseenLoss(writes[i], nil)))
	}
	return refusals
}

// unforeseenLoss returns a refusal if a casualty was not named. ours tells the
// objects that the run itself has made since.
func (j *job) unforeseenLoss(writes []*plan.Write, ours func(*plan.Write, plan.Item) bool) error {
	for _, w := range writes {
		for _, item := range w.Unforeseen(j.Losses.Named) {
			switch {
			case !j.Losses.Complete && (j.losesData || !item.HoldsData()): // The consent was to whatever is there.
			case j.undone != nil && j.undone.MadeClaim(w, item):
			case ours != nil && !item.HoldsData() && ours(w, item):
			default:
				return stale("%s would now go with %s", item.Ref, w.Ref)
			}
		}
	}
	return nil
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
	if err := byUser.foresee(x.ctx, nil); err != nil {
		return err
	}
	return x.job.unforeseenLoss(writes, func(w *plan.Write, item plan.Item) bool {
		// Nothing marks what a hook's own pod makes in a namespace that is to go.
		byHook := item.IsHook || len(x.job.footprint.Hooks) > 0 && w.Is("", "Namespace") && item.Namespace == w.Name
		return byHook || slices.Contains(x.job.peers, item.Release) || slices.Contains(x.job.peers, item.RecordOf)
	})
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
