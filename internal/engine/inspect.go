package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// statusNotInstalled is the status of a release that has no revision.
const statusNotInstalled = "not installed"

// contact makes the first request, which is the one that reports an unreachable
// cluster quickly.
func (e *Engine) contact(ctx context.Context) error {
	if e.cluster.APIs() != nil {
		return nil
	}
	return e.cluster.Discover(ctx)
}

// Installed lists the releases of a namespace, or of all for "".
func (e *Engine) Installed(ctx context.Context, namespace string) ([]release.ID, error) {
	if err := e.contact(ctx); err != nil {
		return nil, err
	}
	heads, err := e.store.Heads(ctx, namespace, "")
	ids := make([]release.ID, len(heads))
	for i, head := range heads {
		ids[i] = head.ID
	}
	return ids, err
}

// Namespaces lists the cluster's namespaces.
func (e *Engine) Namespaces(ctx context.Context) ([]string, error) {
	if err := e.contact(ctx); err != nil {
		return nil, err
	}
	list, err := e.cluster.List(ctx, release.Ref{APIVersion: "v1", Kind: "Namespace"})
	var names []string
	for _, namespace := range itemsOf(list) {
		names = append(names, release.RefOf(namespace).Name)
	}
	return names, err
}

// Status returns the newest revision of each release.
func (e *Engine) Status(ctx context.Context, ids []release.ID) ([]plan.Record, error) {
	if err := e.contact(ctx); err != nil {
		return nil, err
	}
	return mapEach(ids, func(id release.ID) (plan.Record, error) {
		history, err := e.store.Outline(ctx, id)
		if err != nil || len(history.Entries) == 0 {
			return plan.Record{ID: id, Status: statusNotInstalled}, err
		}
		return e.describe(history, history.Head()), nil
	})
}

// History returns the revisions of a release, oldest first.
func (e *Engine) History(ctx context.Context, id release.ID) ([]plan.Record, error) {
	if err := e.contact(ctx); err != nil {
		return nil, err
	}
	history, err := e.store.Outline(ctx, id)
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
	r, err := e.store.Load(entry.ID, entry.Revision)
	if err != nil {
		revision.Description = err.Error()
		return revision
	}
	stamp, _ := helm.StampOf(r)
	if r.Info.Status == helmrelease.StatusFailed || r.Info.Status == helmrelease.StatusSuperseded {
		_, _ = e.learnRevision(history, r) // Helm describes a failure in the server's words.
	}
	metadata := r.Chart.Metadata
	revision.Chart, revision.Version, revision.AppVersion = metadata.Name, metadata.Version, metadata.AppVersion
	revision.Updated, revision.Description = r.Info.LastDeployed.Time.UTC().Truncate(time.Second), e.config.Secrets.Message(r.Info.Description)
	revision.Owner, revision.Commit = stamp.Owner, stamp.Commit
	return revision
}

// learnRevision learns the secrets of a stored revision, and returns the paths of
// its secret values.
func (e *Engine) learnRevision(history *helm.History, r *helmrelease.Release) ([]diff.Path, error) {
	e.config.Secrets.AddValues(r.Config, nil)
	declared, err := learnDeclared(e.config.Secrets, history, r)
	if parsed, err := parseContents(nil, r); err == nil {
		parsed.teach(e.config.Secrets)
	}
	return append(declared, e.config.Secrets.AddLanded(r.Config)...), err
}
