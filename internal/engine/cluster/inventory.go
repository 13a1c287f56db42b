package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	corev1 "k8s.io/api/core/v1"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/pager"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

const (
	// listTimeout bounds the list of one kind, whose conversion webhook may hang.
	listTimeout = time.Minute
	// maxNamespaceLists is the number of namespaces from which one list of the
	// whole cluster is cheaper.
	maxNamespaceLists = 4
)

// Inventory lists the metadata of what the searches name. A kind that the server
// will not list is noted, and is no error.
func (c *Client) Inventory(ctx context.Context, searches []plan.Search) (plan.Inventory, error) {
	kinds := c.APIs().deletable
	parts := make([]plan.Inventory, len(kinds))
	var group errgroup.Group
	for i, kind := range kinds {
		namespaces := sets.New[string]()
		for _, search := range searches {
			if search.Covers(kind.ref()) && (kind.namespaced || search.Namespace == "") {
				namespaces.Insert(search.Namespace)
			}
		}
		group.Go(func() (err error) {
			parts[i], err = c.inventoryOf(ctx, kind, namespaces)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return plan.Inventory{}, err
	}
	return plan.JoinInventories(parts), nil
}

// inventoryOf lists one kind in some namespaces, of which "" is all.
func (c *Client) inventoryOf(ctx context.Context, kind resource, namespaces sets.Set[string]) (plan.Inventory, error) {
	everywhere := namespaces.Has("")
	var parts []plan.Inventory
	if everywhere || len(namespaces) > maxNamespaceLists {
		whole, err := c.listItems(ctx, kind, "")
		if err != nil || len(whole.Unlisted) == 0 {
			return whole, err
		}
		parts = append(parts, whole)
	}
	for _, namespace := range sets.List(namespaces.Delete("")) {
		part, err := c.listItems(ctx, kind, namespace)
		if err != nil {
			return part, err
		}
		parts = append(parts, part)
	}
	return plan.JoinInventories(parts), nil
}

func (c *Client) listItems(ctx context.Context, kind resource, namespace string) (plan.Inventory, error) {
	client := c.Metadata.Resource(kind.GroupVersionResource).Namespace(namespace)
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return client.List(ctx, options)
	})
	var found plan.Inventory
	name := kind.GroupResource().String()
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	err := Retry(ctx, func() error {
		found.Items = nil
		return pages.EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
			found.Items = append(found.Items, plan.NewItem(kind.ref(), name, object.(metav1.Object)))
			return nil
		})
	})
	_, answered := errors.AsType[*apierrors.StatusError](err)
	switch {
	case err == nil, apierrors.IsNotFound(err): // Its CRD has just gone.
	case answered && !apierrors.IsUnauthorized(err), errors.Is(ctx.Err(), context.DeadlineExceeded):
		unlisted := kind.ref()
		unlisted.Namespace = namespace
		found.Unlisted = []release.Ref{unlisted}
	default:
		return found, fmt.Errorf("cannot list %s: %w", name, err)
	}
	return found, nil
}

// WithVolumes adds the volumes that are deleted with a claim, as its dependents.
func (c *Client) WithVolumes(ctx context.Context, found plan.Inventory) (plan.Inventory, error) {
	if !slices.ContainsFunc(found.Items, func(item plan.Item) bool { return item.Is("", "PersistentVolumeClaim") }) {
		return found, nil
	}
	var volumes *unstructured.UnstructuredList
	client := c.dynamic.Resource(corev1.SchemeGroupVersion.WithResource("persistentvolumes"))
	err := Retry(ctx, func() (err error) {
		volumes, err = client.List(ctx, metav1.ListOptions{})
		return err
	})
	if apierrors.IsForbidden(err) {
		found.VolumesUnlisted = true
		return found, nil
	}
	if err != nil {
		return found, fmt.Errorf("cannot list persistentvolumes: %w", err)
	}
	var items []plan.Item
	for _, volume := range volumes.Items {
		items = append(items, plan.ItemOf(volume.Object))
	}
	found.Items = append(items, found.Items...)
	return found, nil
}
