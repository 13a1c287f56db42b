package planner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/release"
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

// otherOwners returns who else has applied an installed release: another manifest or
// environment, and an environment of this manifest that the run has not chosen.
func otherOwners(s *subject) (other, forgotten string) {
	ownership, base := s.request.Ownership, s.history.Base().Stamp
	if s.goal.Intent != Converge || s.goal.OneOff != nil || s.goal.undoes != nil {
		return "", ""
	}
	if ownership.Owner != "" || !s.goal.Absent {
		other = ownership.otherOwner(base.Settings)
	}
	if s.goal.Expected { // To name a release for removal is to mean that one, whoever applied it.
		return other, ""
	}
	if base.Version == 0 { // Helm may have kept the environment's values.
		if ours, _ := s.history.LastStamped(); ours != nil { // Loading has reported its errors.
			base, _ = helm.StampOf(ours)
		}
	}
	return other, cmp.Or(
		ownership.forgottenEnvironment(s.history.Recent[0].Stamp.Settings),
		ownership.forgottenEnvironment(base.Settings),
	)
}

// keepingOwner returns the stamp of a one-off upgrade, which leaves the release its manifest's.
func (s *subject) keepingOwner(stamp helm.Stamp) helm.Stamp {
	stamp.OneOff = true
	switch current := s.history.Current(); {
	case current == nil:
	case current.Stamp.Version > 0:
		stamp.Settings, stamp.Needs, stamp.OneOff = current.Stamp.Settings, current.Stamp.Needs, current.Stamp.OneOff
	default:
		// Helm has come between. The warnings go on, but no owner comes back, who could then prune it.
		if ours, _ := s.history.LastStamped(); ours != nil { // Loading has reported its errors.
			last, _ := helm.StampOf(ours)
			stamp.OneOff, stamp.Environment = last.OneOff, last.Environment
		}
	}
	return stamp
}

// manifestOf describes the manifest that will undo a one-off upgrade, if there is one.
func manifestOf(s *subject) string {
	if listedIn := s.goal.OneOff.ListedIn; listedIn != "" {
		return listedIn
	}
	ours, _ := s.history.LastStamped() // At worst there is no warning.
	if ours == nil || s.history.Base() == nil {
		return ""
	}
	switch stamp, _ := helm.StampOf(ours); {
	case stamp.OneOff:
		return ""
	case stamp.Owner != "":
		return "The manifest " + stamp.Owner
	default:
		return "A manifest"
	}
}

// findOrphans returns a goal for each release that the manifest wrote and no longer
// lists.
func findOrphans(ctx context.Context, c *target.Cluster, ownership Ownership) ([]Goal, error) {
	if ownership.Owner == "" || ownership.Listed == nil {
		return nil, nil
	}
	candidates, err := c.Store.Heads(ctx, "", ownership.Owner)
	if apierrors.IsForbidden(err) {
		candidates, err = headsAmong(ctx, c, ownership)
	}
	if err != nil {
		return nil, err
	}
	var goals []Goal
	for _, candidate := range candidates {
		if slices.Contains(ownership.Listed, candidate.ID) {
			continue
		}
		history, err := c.Store.History(ctx, candidate.ID)
		if err != nil {
			return nil, err
		}
		if len(history.Recent) > 0 && history.Recent[0].Stamp.Owner == ownership.Owner {
			spec := release.Spec{ID: candidate.ID, Absent: true, Options: release.DefaultOptions()}
			spec.Needs = history.Recent[0].Stamp.Needs
			goals = append(goals, Goal{Spec: spec, orphan: true})
		}
	}
	return withoutCycles(goals), nil
}

// withoutCycles drops the needs that close a circle. Stamps of different ages can make one.
func withoutCycles(goals []Goal) []Goal {
	needs := map[release.ID][]release.ID{}
	var reaches func(from, to release.ID, seen sets.Set[release.ID]) bool
	reaches = func(from, to release.ID, seen sets.Set[release.ID]) bool {
		seen.Insert(from)
		return from == to || slices.ContainsFunc(needs[from], func(next release.ID) bool {
			return !seen.Has(next) && reaches(next, to, seen)
		})
	}
	for i, goal := range goals {
		goals[i].Needs = slices.DeleteFunc(goal.Needs, func(need release.ID) bool {
			return reaches(need, goal.ID, sets.New[release.ID]())
		})
		needs[goal.ID] = goals[i].Needs
	}
	return goals
}

// headsAmong looks in the manifest's namespaces, for a user who may not look in all.
func headsAmong(ctx context.Context, c *target.Cluster, ownership Ownership) ([]helm.Entry, error) {
	var heads []helm.Entry
	seen := map[string]bool{}
	for _, id := range ownership.Listed {
		if seen[id.Namespace] {
			continue
		}
		seen[id.Namespace] = true
		found, err := c.Store.Heads(ctx, id.Namespace, ownership.Owner)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		heads = append(heads, found...)
	}
	return heads, nil
}
