package engine

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// Ownership says which releases are a manifest's.
type Ownership struct {
	// Owner is stored with each revision. Without one, nothing is an orphan.
	Owner string
	// Listed holds every release of the manifest, chosen or not. If it is nil,
	// orphans are not looked for.
	Listed []plan.ID
	// Prune plans the removal of the owner's other releases.
	Prune bool
}

// orphans returns a goal for each release that the manifest wrote and no longer
// lists.
func (e *Engine) orphans(ctx context.Context, ownership Ownership) ([]Goal, error) {
	if ownership.Owner == "" || ownership.Listed == nil {
		return nil, nil
	}
	candidates, err := e.store.Heads(ctx, "", ownership.Owner)
	if apierrors.IsForbidden(err) {
		candidates, err = e.headsAmong(ctx, ownership)
	}
	if err != nil {
		return nil, err
	}
	var goals []Goal
	for _, candidate := range candidates {
		if slices.Contains(ownership.Listed, candidate.ID) {
			continue
		}
		history, err := e.store.History(ctx, candidate.ID)
		if err != nil {
			return nil, err
		}
		if len(history.Recent) == 0 {
			continue
		}
		if stamp, _ := helm.StampOf(history.Recent[0]); stamp.Owner == ownership.Owner {
			release, err := manifest.Assume(candidate.String(), "")
			if err != nil {
				return nil, err
			}
			release.State = manifest.Absent
			goals = append(goals, Goal{Release: release, orphan: true})
		}
	}
	return goals, nil
}

// headsAmong looks in the manifest's namespaces, for a user who may not look in all.
func (e *Engine) headsAmong(ctx context.Context, ownership Ownership) ([]helm.Entry, error) {
	var heads []helm.Entry
	seen := map[string]bool{}
	for _, id := range ownership.Listed {
		if seen[id.Namespace] {
			continue
		}
		seen[id.Namespace] = true
		found, err := e.store.Heads(ctx, id.Namespace, ownership.Owner)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		heads = append(heads, found...)
	}
	return heads, nil
}
