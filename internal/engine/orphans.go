package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

// Ownership says which releases are a manifest's.
type Ownership struct {
	// Owner is stored with each revision. Without one, nothing is an orphan.
	Owner string
	// Environment is the chosen one, if any, of the manifest's Environments.
	Environment  string
	Environments []string
	// Listed holds every release of the manifest, chosen or not. If it is nil,
	// orphans are not looked for.
	Listed []release.ID
	// Prune plans the removal of the owner's other releases.
	Prune bool
}

// forgottenEnvironment returns the environment of this manifest that wrote a
// revision, if the run has chosen none.
func (o Ownership) forgottenEnvironment(stored helm.Settings) string {
	environment, ours := strings.CutPrefix(stored.Owner, o.Owner+"/")
	if stored.Owner == "" { // A manifest without a name is known only by its environments.
		environment, ours = stored.Environment, slices.Contains(o.Environments, stored.Environment)
	}
	if !ours || o.Environment != "" {
		return ""
	}
	return environment
}

// otherOwner returns the manifest or environment that wrote a revision, if that
// is another one.
func (o Ownership) otherOwner(stored helm.Settings) string {
	switch {
	case stored.Owner != o.Owner:
		return stored.Owner
	case stored.Owner == "" && stored.Environment != o.Environment:
		return stored.Environment
	default:
		return ""
	}
}

// checkOwner notes who else has applied the release.
func (p *planner) checkOwner() {
	ownership := p.request.Ownership
	if p.goal.Revert || p.goal.undoes != nil {
		return
	}
	if stamp, _ := helm.StampOf(p.history.Base()); ownership.Owner != "" || p.goal.State == manifest.Present {
		p.facts.OtherOwner = ownership.otherOwner(stamp.Settings)
	}
	// To name a release for removal is to mean that one, whoever applied it.
	if len(p.history.Recent) > 0 && !p.goal.Expected {
		newest, _ := helm.StampOf(p.history.Recent[0])
		ours := p.history.Base()
		if stamp, _ := helm.StampOf(ours); stamp.Version == 0 { // Helm may have kept the environment's values.
			ours, _ = p.history.LastStamped() // Reading the history has done the same.
		}
		base, _ := helm.StampOf(ours)
		p.facts.ForgottenEnvironment = cmp.Or(
			ownership.forgottenEnvironment(newest.Settings),
			ownership.forgottenEnvironment(base.Settings),
		)
	}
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
