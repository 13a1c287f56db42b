package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chartutil"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// The three adapter files let Helm's own actions keep the history and run the hooks,
// while what reaches the cluster is exactly what was approved.
//
// An action gets an empty chart, so it renders nothing. A storage driver puts the
// approved revision in the empty one's place, and refuses any other revision number.
// The action's Kubernetes client is shown only hooks; the release's objects are
// written when the action waits, the one call that all but a test make between their hooks.
// The action's context is never cancelled, since Helm's worker would go on
// regardless. The Executor is what stops, and what times out.

// An Operation is an approved change to a release.
type Operation struct {
	release.Spec
	Action plan.Action
	// Head is the newest revision that the plan saw.
	Head Entry
	// Draft is the approved revision. For an uninstall it is the one that goes.
	Draft *Record
	// Restores is the revision that a rollback brings back.
	Restores int
	// Run identifies the lease that is held meanwhile, if any.
	Run string
	// AppliedBy is the user, if the API server has told.
	AppliedBy string
}

// An Executor does to the cluster what Helm's action asks for.
type Executor interface {
	// Converge makes the approved writes and waits for their effect.
	Converge() error
	CreateHook(release.Document) error
	AwaitHook(release.Document) error
	// ShowHookLog shows what a hook that has ended has printed.
	ShowHookLog(release.Document)
	DeleteHook(release.Document) error
}

// ErrOvertaken reports that someone else wrote a revision first.
var ErrOvertaken = errors.New("another run has written a revision since this plan was made")

// Run carries out an operation with Helm's action.
func (s *Store) Run(op Operation, executor Executor) error {
	if err := s.closeHead(op); err != nil {
		return err
	}
	client := newKubeClient(executor, op.Draft.Hooks)
	client.showsLogs = op.Tests.Logs
	stored := s.driver(op.Namespace)
	stored.helm = op.Helm
	records := &approvedRecords{Driver: stored, store: s, op: op, client: client}
	config := &action.Configuration{
		Releases:     storage.Init(records),
		KubeClient:   client,
		Capabilities: chartutil.DefaultCapabilities,
		Log:          func(string, ...any) {},
	}
	config.Releases.MaxHistory = op.MaxHistory

	err := runAction(config, op)
	// Helm words errors for its own users, and drops some.
	if err = cmp.Or(client.failure, records.failure, err); err != nil && records.created != nil {
		return errors.Join(err, s.unleased().fail(records.created, err))
	}
	return err
}

// unleased returns the store that records a failure, which may be the loss of the lease.
func (s *Store) unleased() *Store { return &Store{cluster: s.cluster.Unleased(), kind: s.kind} }

func runAction(config *action.Configuration, op Operation) error {
	empty := EmptyChart(op.Name)
	var err error
	switch op.Action {
	case plan.Install:
		install := action.NewInstall(config)
		install.ReleaseName, install.Namespace, install.Replace = op.Name, op.Namespace, true
		install.Wait, install.DisableHooks, install.Description = true, op.NoHooks, op.Description
		_, err = install.Run(empty, nil)
	case plan.Upgrade:
		upgrade := action.NewUpgrade(config)
		upgrade.Namespace, upgrade.ResetValues, upgrade.MaxHistory = op.Namespace, true, op.MaxHistory
		upgrade.Wait, upgrade.DisableHooks, upgrade.Description = true, op.NoHooks, op.Description
		_, err = upgrade.Run(op.Name, empty, nil)
	case plan.Rollback:
		rollback := action.NewRollback(config)
		rollback.Version, rollback.MaxHistory = op.Restores, op.MaxHistory
		rollback.Wait, rollback.DisableHooks = true, op.NoHooks
		err = rollback.Run(op.Name)
	case plan.Uninstall:
		uninstall := action.NewUninstall(config)
		uninstall.Wait, uninstall.DisableHooks, uninstall.KeepHistory = true, op.NoHooks, op.KeepHistory
		_, err = uninstall.Run(op.Name)
	case plan.Test:
		test := action.NewReleaseTesting(config)
		test.Filters[action.IncludeNameFilter], test.Filters[action.ExcludeNameFilter] = op.Tests.Only, op.Tests.Skip
		_, err = test.Run(op.Name)
	default:
		err = fmt.Errorf("%s is not one of Helm's actions", op.Action)
	}
	return err
}

// closeHead ends an operation that never finished, which Helm cannot go on from.
func (s *Store) closeHead(op Operation) error {
	status := op.Head.Status
	if !status.Pending() && (status != release.Uninstalling || op.Action == plan.Uninstall) {
		return nil
	}
	head, err := s.Load(op.ID, op.Head.Revision)
	if err != nil {
		return err
	}
	if status.Pending() {
		head.SetStatus(helmrelease.StatusFailed, fmt.Sprintf("Release %q failed: it was left %s", op.Name, status))
	} else {
		head.SetStatus(helmrelease.StatusUninstalled, "Uninstallation complete")
	}
	return s.update(head)
}

// fail makes sure that the store shows a revision as failed. Helm leaves a
// rollback pending when a hook fails, and ignores errors in recording failures.
func (s *Store) fail(r *Record, cause error) error {
	head, err := s.Head(context.Background(), release.ID{Namespace: r.Namespace, Name: r.Name})
	if err == nil && (head.Revision != r.Version || !head.Status.Pending()) {
		return nil
	}
	r.SetStatus(helmrelease.StatusFailed, fmt.Sprintf("Release %q failed: %s", r.Name, cause))
	if err := s.update(r); err != nil {
		return fmt.Errorf("revision %d could not be marked as failed: %w", r.Version, err)
	}
	return nil
}

// FailDeployed leaves the history as if the upgrade or install of a deployed revision had failed:
// the one before it, unless that is 0, is the deployed one again.
func (s *Store) FailDeployed(id release.ID, revision, before int, cause error) error {
	s = s.unleased()
	r, err := s.Load(id, revision)
	if err != nil || r.Info.Status != helmrelease.StatusDeployed { // Another run has gone on from it.
		return err
	}
	r.SetStatus(helmrelease.StatusFailed, fmt.Sprintf("Release %q failed: %s", r.Name, cause))
	if err := s.update(r); err != nil {
		return fmt.Errorf("revision %d could not be marked as failed: %w", revision, err)
	}
	if before == 0 {
		return nil
	}
	if r, err = s.Load(id, before); err != nil || !succeeded(r) {
		return err
	}
	r.Info.Status = helmrelease.StatusDeployed
	return s.update(r)
}

func (s *Store) update(r *Record) error {
	return retryStore(func() error { return storage.Init(s.driver(r.Namespace)).Update(r) })
}
