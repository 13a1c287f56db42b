package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Snapshot reads a revision of a release, or for 0 the deployed one. The spec may declare more
// of its values secret than the record does.
func (e *Engine) Snapshot(ctx context.Context, spec release.Spec, revision int) (*plan.Snapshot, error) {
	id := spec.ID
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
	if _, err := history.RegisterSecrets(e.cluster.Secrets, r, spec.SensitivePaths); err != nil {
		return nil, err
	}
	snapshot, err := history.Snapshot(r, e.cluster.Secrets)
	if err != nil {
		return nil, err
	}
	snapshot.Sensitive = slices.Concat(snapshot.Sensitive, spec.SensitivePaths)
	return snapshot, nil
}

// CompareRevisions returns how two revisions of a release differ.
func (e *Engine) CompareRevisions(ctx context.Context, spec release.Spec, from, to int) (*plan.Plan, error) {
	sides, err := parallel.Map([]int{from, to}, func(revision int) (plan.Side, error) {
		return e.Side(ctx, []release.Spec{spec}, revision)
	})
	if err != nil {
		return nil, err
	}
	return plan.Comparison(sides[0], sides[1], false, e.cluster.Secrets), nil
}

// Side reads one revision of each release, or for 0 the deployed one, as a side of a comparison.
func (e *Engine) Side(ctx context.Context, specs []release.Spec, revision int) (side plan.Side, err error) {
	side.Name = "the deployed revision"
	if revision > 0 {
		side.Name = fmt.Sprint("revision ", revision)
	}
	side.Releases, err = parallel.Map(specs, func(spec release.Spec) (*plan.Snapshot, error) {
		snapshot, err := e.Snapshot(ctx, spec, revision)
		if err == nil && revision == 0 && snapshot.Status == release.Uninstalled {
			return nil, fmt.Errorf("%s is uninstalled, so no revision is deployed; name one with --to, such as its last, %d",
				spec.ID, snapshot.Number)
		}
		return snapshot, err
	})
	if err != nil {
		return plan.Side{}, err
	}
	return side, nil
}
