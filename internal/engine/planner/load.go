package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A subject is a release before anything is decided about it. It is never modified.
type subject struct {
	goal    Goal
	request *Request
	// cluster is seen as the release's service account sees it.
	cluster *target.Cluster
	// needs are planned before it.
	needs []*planned
	// namespaces are the declared ones that it carries.
	namespaces []string
	// readHistory, if set, reads its history unless it has a service account.
	readHistory helm.HistoryReader

	history *helm.History
	head    plan.Head
	// deadLease is the version of a lease whose holder was found dead.
	deadLease string
	// declared are the values that are or were declared secret, and declaredInBase those
	// of the revision that the plan compares with.
	declared, declaredInBase []diff.Path
}

// load completes a subject with what is stored of it. It waits for discovered only once it
// has read the history, which needs no discovery.
func load(ctx context.Context, s subject, discovered func() error) (_ *subject, err error) {
	user := s.cluster
	if s.cluster, err = user.For(s.goal.Spec); err != nil {
		return nil, err
	}
	if s.readHistory == nil || s.cluster != user {
		s.readHistory = s.cluster.Store.History
	}
	s.history, err = s.readHistory(ctx, s.goal.ID)
	if apierrors.IsForbidden(err) {
		err = unreadable{err}
	}
	if err := errors.Join(err, discovered()); err != nil {
		return nil, err
	}
	s.declared = s.goal.SensitivePaths
	for _, r := range s.history.Recent {
		if s.declaredInBase, err = s.history.RegisterSecrets(s.cluster.Secrets, r, s.declared); err != nil {
			return nil, err
		}
		s.declared = slices.Concat(s.declared, s.declaredInBase)
	}
	if !s.goal.rendersChart() {
		if err := s.cluster.LearnLookedUp(ctx, s.goal.Namespace, s.history.Recent...); err != nil {
			return nil, err
		}
	}
	s.head = plan.Head{Revision: s.history.Head().Revision, Status: s.history.Head().Status}
	if err := checkOneOff(s.goal.OneOff, s.history); err != nil {
		return nil, err
	}
	if len(s.history.Recent) == 0 {
		return &s, nil
	}
	newest := s.history.Recent[0]
	s.head.Age = time.Since(newest.Record.Info.LastDeployed.Time)
	s.head.ServerSide = newest.Status == release.Deployed && newest.ServerSide
	if s.leftAlone() {
		return &s, nil
	}
	if (!s.goal.rendersChart() || s.goal.OneOff != nil) && s.goal.undoes == nil {
		s.goal.Spec = inheriting(s.goal.Spec, newest.Stamp.Settings)
		if s.cluster, err = user.For(s.goal.Spec); err != nil {
			return nil, err
		}
	}
	return s.withHolder(ctx)
}

// checkOneOff returns an error if the release is not as a one-off upgrade takes it to be.
func checkOneOff(o *release.OneOff, history *helm.History) error {
	switch current := history.Current(); {
	case o == nil:
		return nil
	case o.EditOf != 0 && (current == nil || current.Number != o.EditOf):
		return fmt.Errorf("these values are an edit of revision %d, which is no longer in use; edit them again", o.EditOf)
	case !o.Install && len(history.Recent) == 0:
		return errors.New("it is not installed; check its name and namespace, or add --install and a chart")
	default:
		return nil
	}
}

// leftAlone reports whether it is an orphan that is not to be pruned.
func (s *subject) leftAlone() bool { return s.goal.orphan && !s.request.Ownership.Prune }

// withHolder finds out who left the newest revision pending, and whether that
// run is dead. Only a run that took a lease for this very revision can be proven so.
func (s subject) withHolder(ctx context.Context) (*subject, error) {
	head := s.history.Head()
	if !head.Status.Pending() {
		return &s, nil
	}
	holder, err := s.cluster.Holder(ctx, head.ID)
	if err != nil || holder == nil || !holder.AnswersFor(head.Revision, head.Run) {
		return &s, err
	}
	s.head.Holder = holder.Name
	if s.request.noWait {
		s.head.HolderDead = holder.Overdue()
		return &s, nil
	}
	if s.head.HolderDead, err = s.cluster.IsDead(ctx, head.ID, holder); s.head.HolderDead {
		s.deadLease = holder.Version
	}
	return &s, err
}
