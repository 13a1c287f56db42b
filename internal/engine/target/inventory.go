package target

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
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
func (c *Cluster) Inventory(ctx context.Context, searches ...plan.Search) (plan.Inventory, error) {
	parts, err := parallel.Map(c.APIs().DeletableKinds(), func(kind release.Ref) (plan.Inventory, error) {
		namespaced, _ := c.APIs().Scope(kind)
		namespaces := sets.New[string]()
		for _, search := range searches {
			if search.Covers(kind) && (namespaced || search.Namespace == "") {
				namespaces.Insert(search.Namespace)
			}
		}
		return c.inventoryOf(ctx, kind, namespaces)
	})
	return plan.JoinInventories(parts), err
}

// inventoryOf lists one kind in some namespaces, of which "" is all.
func (c *Cluster) inventoryOf(
	ctx context.Context, kind release.Ref, namespaces sets.Set[string],
) (plan.Inventory, error) {
	var parts []plan.Inventory
	if namespaces.Has("") || len(namespaces) > maxNamespaceLists {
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

func (c *Cluster) listItems(ctx context.Context, kind release.Ref, namespace string) (found plan.Inventory, _ error) {
	ctx, cancel := c.WithTimeout(ctx, listTimeout, context.DeadlineExceeded)
	defer cancel()
	kind.Namespace = namespace
	err := cluster.Retry(ctx, func() error {
		found.Items = nil
		return c.EachMetadata(ctx, kind, func(resource string, object metav1.Object) {
			found.Items = append(found.Items, plan.NewItem(kind, resource, object))
		})
	})
	_, answered := errors.AsType[*apierrors.StatusError](err)
	switch {
	case err == nil, apierrors.IsNotFound(err): // Its CRD has just gone.
	case answered && !apierrors.IsUnauthorized(err), errors.Is(context.Cause(ctx), context.DeadlineExceeded):
		found.Unlisted = []release.Ref{kind}
	default:
		return found, fmt.Errorf("cannot list the kind %s: %w", kind.Kind, err)
	}
	return found, nil
}

// InventoryFor reads all that it takes to predict what the writes destroy.
func (c *Cluster) InventoryFor(ctx context.Context, writes []*plan.Write) (plan.Inventory, error) {
	var searches []plan.Search
	var gone []plan.Item
	for _, w := range writes {
		searches = append(searches, w.Searches()...)
		if scaled, limits := w.ScaleTarget(); limits {
			w.Target, _ = c.Get(ctx, scaled) // What cannot be read is not known to be at risk.
		}
		for _, owner := range w.NewOwners() {
			live, err := c.Get(ctx, owner.Ref)
			if err == nil && c.APIs().Serves(owner.Ref) && release.UID(live) != owner.UID {
				owner.Terminating = true
				gone = append(gone, owner)
			}
		}
	}
	found, err := c.Inventory(ctx, searches...)
	found.Items = append(found.Items, gone...)
	isClaim := func(item plan.Item) bool { return item.Is("", "PersistentVolumeClaim") }
	if err != nil || !slices.ContainsFunc(found.Items, isClaim) {
		return found, err
	}

	// Only a whole volume tells whether it is deleted with its claim.
	var volumes map[string]any
	err = cluster.Retry(ctx, func() (err error) {
		volumes, err = c.List(ctx, release.Ref{APIVersion: "v1", Kind: "PersistentVolume"})
		return err
	})
	if found.VolumesUnlisted = apierrors.IsForbidden(err); found.VolumesUnlisted {
		return found, nil
	}
	var items []plan.Item
	for _, volume := range release.Items(volumes) {
		items = append(items, plan.ItemOf(volume))
	}
	found.Items = append(items, found.Items...)
	return found, err
}

// Writes are those that one user makes.
type Writes struct {
	By     *Cluster
	Writes []*plan.Write
}

// Survey returns all the writes, and the inventory for them. What one user sees is listed once.
func Survey(ctx context.Context, groups ...Writes) (plan.Inventory, []*plan.Write, error) {
	var all []*plan.Write
	byUser := map[string]Writes{}
	for _, group := range groups {
		user := group.By.Impersonated()
		byUser[user] = Writes{group.By, append(byUser[user].Writes, group.Writes...)}
		all = append(all, group.Writes...)
	}
	parts, err := parallel.Map(slices.Collect(maps.Values(byUser)), func(user Writes) (plan.Inventory, error) {
		if len(user.Writes) == 0 {
			return plan.Inventory{}, nil
		}
		return user.By.InventoryFor(ctx, user.Writes)
	})
	return plan.JoinInventories(parts), all, err
}
