package engine

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

const confined = "To see just a namespace that this account may read, name it with -n, and leave out -A."

// Installed lists the releases of a namespace, or of all for "".
func (e *Engine) Installed(ctx context.Context, namespace string) ([]release.ID, error) {
	if err := e.cluster.Contact(ctx); err != nil {
		return nil, err
	}
	heads, err := e.cluster.Store.Heads(ctx, namespace, "")
	if apierrors.IsForbidden(err) {
		return nil, fmt.Errorf("%w\n%s", err, confined)
	}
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
		if apierrors.IsForbidden(err) {
			return plan.Record{}, fmt.Errorf("%w\n%s", err, confined)
		}
		if err != nil || len(history.Entries) == 0 {
			return plan.Record{ID: id, Status: release.NotInstalled}, err
		}
		return history.Describe(history.Head(), e.cluster.Secrets), nil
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
		revisions = append(revisions, history.Describe(entry, e.cluster.Secrets))
	}
	return revisions, nil
}
