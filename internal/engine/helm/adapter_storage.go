package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage"
	"helm.sh/helm/v3/pkg/storage/driver"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// approvedRecords is a storage driver that stores only the approved revision.
type approvedRecords struct {
	driver.Driver
	store  *Store
	op     Operation
	client *kubeClient

	// head is the revision that the action starts from, once it is read.
	head *Record
	// created is the new revision, once it is in the store.
	created *Record
	// failure is why the store does not show what Helm believes it does.
	failure error
}

// Create puts the approved contents into r, which Helm goes on to use.
func (d *approvedRecords) Create(key string, r *Record) error {
	draft := d.op.Draft
	if d.failure != nil || r.Version != d.op.Head.Revision+1 {
		d.failure = cmp.Or(d.failure, ErrOvertaken)
		return d.failure
	}
	r.Chart, r.Config, r.Manifest, r.Info.Notes = draft.Chart, draft.Config, draft.Manifest, draft.Info.Notes
	sign(r, d.op.AppliedBy)
	if d.op.Action == plan.Rollback && d.op.Description != "" { // Helm's rollback takes none.
		r.Info.Description += ": " + d.op.Description
	}
	// Trying an install again goes on from the first try, as Helm's upgrade does.
	if d.op.Action == plan.Install && d.head != nil && d.op.Head.Status != release.Uninstalled {
		r.Info.FirstDeployed, r.Labels = d.head.Info.FirstDeployed, d.head.Labels
	}
	r.Labels, r.Hooks = d.labels(r.Labels), nil
	for _, approved := range draft.Hooks {
		hook := *approved
		hook.LastRun = helmrelease.HookExecution{}
		r.Hooks = append(r.Hooks, &hook)
	}

	err := retryStore(func() error { return d.Driver.Create(key, r) })
	if err != nil && d.holds(r) { // The write arrived, and its answer did not.
		err = nil
	}
	switch {
	case err == nil:
		d.created = r
	case errors.Is(err, driver.ErrReleaseExists):
		d.failure = ErrOvertaken
	default:
		d.failure = fmt.Errorf("cannot store revision %d: %w", r.Version, err)
	}
	return d.failure
}

func (d *approvedRecords) labels(inherited map[string]string) map[string]string {
	labels := d.op.Relabel(inherited)
	maps.DeleteFunc(labels, func(name, _ string) bool {
		return name == ownerLabel || name == runLabel || slices.Contains(driver.GetSystemLabels(), name)
	})
	labelSensitive(labels, d.op.Draft)
	if stamp, _ := StampOf(d.op.Draft); stamp.Owner != "" {
		labels[ownerLabel] = ownerHash(stamp.Owner)
	}
	if d.op.Run != "" {
		labels[runLabel] = d.op.Run
	}
	return labels
}

func (d *approvedRecords) holds(r *Record) bool {
	found, _ := d.query(labelsOf(r.Name, map[string]string{"version": fmt.Sprint(r.Version)}))
	return len(found) == 1 && found[0].Info.LastDeployed.Equal(r.Info.LastDeployed)
}

// Query hides another run's revision. Helm would refuse in words of its own, or
// supersede it.
func (d *approvedRecords) Query(labels map[string]string) ([]*Record, error) {
	var found []*Record
	var err error
	if labels["status"] == "" {
		found, err = d.outline()
	} else {
		found, err = d.query(labels)
	}
	if d.created == nil && slices.ContainsFunc(found, func(r *Record) bool { return r.Version > d.op.Head.Revision }) {
		found, err = nil, ErrOvertaken
	}
	// An install would take it for an empty history.
	if err != nil && d.created == nil && !errors.Is(err, driver.ErrReleaseNotFound) {
		d.failure = err
	}
	return found, err
}

// outline answers an action that asks for the whole history. All use the
// newest revision, and of the others only the numbers, so those are not read.
func (d *approvedRecords) outline() (history []*Record, err error) {
	err = retryStore(func() error {
		entries, err := d.store.Entries(context.Background(), d.op.ID)
		history = make([]*Record, len(entries))
		for i, entry := range entries {
			info := &helmrelease.Info{Status: helmrelease.Status(entry.Status)}
			history[i] = &Record{Name: entry.Name, Version: entry.Revision, Info: info}
		}
		if len(entries) == 0 {
			return cmp.Or(err, driver.ErrReleaseNotFound)
		}
		newest := history[0]
		if d.head == nil || d.head.Version != newest.Version || d.head.Info.Status != newest.Info.Status {
			d.head, err = d.store.Load(d.op.ID, newest.Version)
		}
		history[0] = d.head
		return err
	})
	if err != nil {
		return nil, err
	}
	return history, nil
}

func (d *approvedRecords) Get(key string) (found *Record, err error) {
	err = retryStore(func() error {
		found, err = d.Driver.Get(key)
		return err
	})
	return found, err
}

func (d *approvedRecords) query(labels map[string]string) (found []*Record, err error) {
	err = retryStore(func() error {
		found, err = d.Driver.Query(labels)
		return err
	})
	return found, err
}

// Update does not call a failed uninstall complete, as Helm would, and remembers
// if the write that ends an action fails, which Helm ignores.
func (d *approvedRecords) Update(key string, r *Record) error {
	if r.Chart == nil {
		return fmt.Errorf("this is a bug, please report it: revision %d would be overwritten with its outline", r.Version)
	}
	status := r.Info.Status
	if d.op.Action == plan.Uninstall && status != helmrelease.StatusUninstalling && d.unfinished() {
		return d.client.failure
	}
	update := func() error { return d.Driver.Update(key, r) }
	if status != helmrelease.StatusUninstalled && (r != d.created || status != helmrelease.StatusDeployed) {
		return retryStore(update)
	}
	err := d.supersedeBefore(r)
	if err == nil {
		err = retryStore(update)
	}
	if err != nil {
		d.failure = fmt.Errorf("everything was applied, but revision %d could not be marked as %s: %w",
			r.Version, status, err)
	}
	return err
}

// supersedeBefore leaves no earlier revision deployed. Helm ignores errors in
// that, and an install or upgrade looks at only one.
func (d *approvedRecords) supersedeBefore(r *Record) error {
	deployed, err := d.query(labelsOf(r.Name, map[string]string{"status": string(release.Deployed)}))
	if errors.Is(err, driver.ErrReleaseNotFound) {
		return nil
	}
	for _, earlier := range deployed {
		if earlier.Version < r.Version && err == nil {
			earlier.Info.Status = helmrelease.StatusSuperseded
			err = storage.Init(d).Update(earlier)
		}
	}
	return err
}

// unfinished reports whether the action failed before its objects were in place.
func (d *approvedRecords) unfinished() bool { return d.client.failure != nil && !d.client.converged }

// Delete keeps the records of an uninstall that failed, which Helm would purge.
func (d *approvedRecords) Delete(key string) (deleted *Record, err error) {
	if d.unfinished() {
		return nil, d.client.failure
	}
	err = retryStore(func() error {
		deleted, err = d.Driver.Delete(key)
		return err
	})
	return deleted, err
}

// retryStore repeats a request to the store through a passing fault.
func retryStore(request func() error) error {
	return retry.OnError(wait.Backoff{Steps: 5, Duration: 100 * time.Millisecond, Factor: 2}, cluster.Transient, request)
}
