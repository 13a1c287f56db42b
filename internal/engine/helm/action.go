package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// An Operation is an approved change to a release.
type Operation struct {
	release.ID
	Action plan.Action `json:"action"`
	// Head is the newest revision that the plan saw.
	Head Entry `json:"head"`
	// Draft is the approved revision. For an uninstall it is the one that goes.
	Draft *helmrelease.Release `json:"draft"`
	// Restores is the revision that a rollback brings back.
	Restores int `json:"restores"`

	MaxHistory  int    `json:"maxHistory"`
	NoHooks     bool   `json:"noHooks"`
	KeepHistory bool   `json:"keepHistory"`
	Description string `json:"description"`
	// Run identifies the lease that is held meanwhile, if any.
	Run string `json:"-"`
}

// HookRuns returns the hooks that the operation runs, in Helm's order.
func (op *Operation) HookRuns() []HookRun {
	if op.NoHooks {
		return nil
	}
	return HookRuns(op.Draft, op.Action)
}

// An Executor does to the cluster what Helm's action asks for.
type Executor interface {
	// Converge makes the approved writes and waits for their effect.
	Converge() error
	CreateHook(Document) error
	AwaitHook(Document) error
	DeleteHook(Document) error
}

// ErrOvertaken reports that someone else wrote a revision first.
var ErrOvertaken = errors.New("another run has written a revision since this plan was made")

// Run carries out an operation with Helm's own action, which keeps the history
// and runs the hooks. The action gets an empty chart, so it renders nothing; the
// approved revision takes the empty one's place on its way into the store.
//
// There is no context to cancel, because Helm's worker would go on regardless.
// The executor is what stops, and what times out.
func (s *Store) Run(op Operation, executor Executor) error {
	if err := s.closeHead(op); err != nil {
		return err
	}
	client := newKubeClient(executor, op.Draft.Hooks)
	records := &approvedRecords{Driver: s.driver(op.Namespace), store: s, op: op, client: client}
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
		return errors.Join(err, s.fail(records.created, err))
	}
	return err
}

func runAction(config *action.Configuration, op Operation) error {
	empty := &chart.Chart{Metadata: &chart.Metadata{APIVersion: chart.APIVersionV2, Name: op.Name, Version: "0.0.0"}}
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
	default:
		err = fmt.Errorf("%s is not one of Helm's actions", op.Action)
	}
	return err
}

// closeHead ends an operation that never finished, which Helm cannot go on from.
func (s *Store) closeHead(op Operation) error {
	status := helmrelease.Status(op.Head.Status)
	if !status.IsPending() && (status != helmrelease.StatusUninstalling || op.Action == plan.Uninstall) {
		return nil
	}
	head, err := s.Load(op.ID, op.Head.Revision)
	if err != nil {
		return err
	}
	if status.IsPending() {
		head.SetStatus(helmrelease.StatusFailed, fmt.Sprintf("Release %q failed: it was left %s", op.Name, status))
	} else {
		head.SetStatus(helmrelease.StatusUninstalled, "Uninstallation complete")
	}
	return s.update(head)
}

// fail makes sure that the store shows a revision as failed. Helm leaves a
// rollback pending when a hook fails, and ignores errors in recording failures.
func (s *Store) fail(r *helmrelease.Release, cause error) error {
	head, err := s.Head(context.Background(), release.ID{Namespace: r.Namespace, Name: r.Name})
	if err == nil && (head.Revision != r.Version || !helmrelease.Status(head.Status).IsPending()) {
		return nil
	}
	r.SetStatus(helmrelease.StatusFailed, fmt.Sprintf("Release %q failed: %s", r.Name, cause))
	if err := s.update(r); err != nil {
		return fmt.Errorf("revision %d could not be marked as failed: %w", r.Version, err)
	}
	return nil
}

func (s *Store) update(r *helmrelease.Release) error {
	return retryStore(func() error { return storage.Init(s.driver(r.Namespace)).Update(r) })
}
