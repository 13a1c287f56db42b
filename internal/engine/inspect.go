package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Installed lists the releases of a namespace, or of all for "".
func (e *Engine) Installed(ctx context.Context, namespace string) ([]release.ID, error) {
	if err := e.cluster.Contact(ctx); err != nil {
		return nil, err
	}
	heads, err := e.cluster.Store.Heads(ctx, namespace, "")
	ids := make([]release.ID, len(heads))
	for i, head := range heads {
		ids[i] = head.ID
	}
	return ids, err
}

// Namespaces lists the cluster's namespaces.
func (e *Engine) Namespaces(ctx context.Context) ([]string, error) {
	if err := e.cluster.Contact(ctx); err != nil {
		return nil, err
	}
	list, err := e.cluster.List(ctx, release.Ref{APIVersion: "v1", Kind: "Namespace"})
	var names []string
	for _, namespace := range release.Items(list) {
		names = append(names, release.RefOf(namespace).Name)
	}
	return names, err
}

// Status returns the newest revision of each release.
func (e *Engine) Status(ctx context.Context, ids []release.ID) ([]plan.Record, error) {
	if err := e.cluster.Contact(ctx); err != nil {
		return nil, err
	}
	return parallel.Map(ids, func(id release.ID) (plan.Record, error) {
		history, err := e.cluster.Store.Outline(ctx, id)
		if err != nil || len(history.Entries) == 0 {
			return plan.Record{ID: id, Status: release.NotInstalled}, err
		}
		return e.describe(history, history.Head()), nil
	})
}

// History returns the revisions of a release, oldest first.
func (e *Engine) History(ctx context.Context, id release.ID) ([]plan.Record, error) {
	if err := e.cluster.Contact(ctx); err != nil {
		return nil, err
	}
	history, err := e.cluster.Store.Outline(ctx, id)
	if err != nil {
		return nil, err
	}
	if len(history.Entries) == 0 {
		return nil, fmt.Errorf("%s: %w", id, helm.ErrNoRelease)
	}
	var revisions []plan.Record
	for _, entry := range slices.Backward(history.Entries) {
		revisions = append(revisions, e.describe(history, entry))
	}
	return revisions, nil
}

// describe lets a record that cannot be read say so in its own row.
func (e *Engine) describe(history *helm.History, entry helm.Entry) plan.Record {
	revision := plan.Record{ID: entry.ID, Revision: entry.Revision, Status: entry.Status}
	r, err := e.cluster.Store.Load(entry.ID, entry.Revision)
	if err != nil {
		revision.Description = err.Error()
		return revision
	}
	if entry.Status == release.Failed || entry.Status == release.Superseded {
		// Helm describes a failure in the server's words. What can be read of the revision must do.
		opened, _ := history.Parser.Open(r)
		_, _ = history.RegisterSecrets(e.cluster.Secrets, opened, nil)
		e.cluster.Secrets.AddLanded(r.Config)
	}
	stamp, _ := helm.StampOf(r)
	chart := helm.VersionOf(r.Chart)
	revision.Chart, revision.Version, revision.AppVersion = chart.Name, chart.Version, chart.AppVersion
	revision.Updated = r.Info.LastDeployed.Time.UTC().Truncate(time.Second)
	revision.Description = e.cluster.Secrets.Message(r.Info.Description)
	revision.Owner, revision.Commit = stamp.Owner, stamp.Commit
	return revision
}
