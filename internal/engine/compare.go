package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Snapshot reads a revision of a release, or for 0 the deployed one.
func (e *Engine) Snapshot(ctx context.Context, id release.ID, revision int) (*plan.Snapshot, error) {
	if err := e.cluster.Contact(ctx); err != nil {
		return nil, err
	}
	history, err := e.cluster.Store.History(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	r := history.Current()
	if revision != 0 || r == nil { // An uninstalled release may have kept its history.
		if r, err = history.Revision(cmp.Or(revision, history.Head().Revision)); err != nil {
			return nil, fmt.Errorf("%s: %w", id, err)
		}
	}
	if err := e.cluster.LearnLookedUp(ctx, id.Namespace, r); err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	return history.Snapshot(r, e.cluster.Secrets)
}

// CompareRevisions returns how two revisions of a release differ.
func (e *Engine) CompareRevisions(ctx context.Context, id release.ID, from, to int) (*plan.Plan, error) {
	sides, err := parallel.Map([]int{from, to}, func(revision int) (plan.Side, error) {
		return e.Side(ctx, []release.ID{id}, revision)
	})
	if err != nil {
		return nil, err
	}
	return plan.Comparison(sides[0], sides[1], false, e.cluster.Secrets), nil
}

// Side reads one revision of each release, or for 0 the deployed one, as a side of a comparison.
func (e *Engine) Side(ctx context.Context, ids []release.ID, revision int) (side plan.Side, err error) {
	side.Name = "the deployed revision"
	if revision > 0 {
		side.Name = fmt.Sprint("revision ", revision)
	}
	side.Releases, err = parallel.Map(ids, func(id release.ID) (*plan.Snapshot, error) {
		return e.Snapshot(ctx, id, revision)
	})
	if err != nil {
		return plan.Side{}, err
	}
	return side, nil
}
