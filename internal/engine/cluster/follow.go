package cluster

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Follower is told of the metadata of some objects. Its functions may be called at once.
type Follower struct {
	// Changed gets an object before and after a change, and nil where it does not exist.
	// Those of the first list are new.
	Changed func(before, after *metav1.PartialObjectMetadata)
	// Answered gets the error of each list or watch, or nil.
	Answered func(error)
	// Listed is called once the first list has been told.
	Listed func()
}

// Follow lists the objects of a kind that have some labels, and then watches them until ctx ends.
// The query may have a namespace. A user who may not watch gets a new list now and then.
func (c *Client) Follow(ctx context.Context, query release.Ref, selector string, f Follower) {
	resource, served := c.APIs().resources[kindOf(query)]
	if !served {
		f.Answered(ErrUnserved)
		return
	}
	client := c.Metadata.Resource(resource.GroupVersionResource).Namespace(query.Namespace)
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.LabelSelector = selector
			list, err := client.List(ctx, options)
			f.Answered(err)
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = selector
			watcher, err := client.Watch(ctx, options)
			if !apierrors.IsForbidden(err) {
				f.Answered(err)
			}
			return watcher, err
		},
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: listFirst{source},
		ObjectType:    &metav1.PartialObjectMetadata{},
		Transform:     withoutManagedFields,
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(after any) { f.Changed(nil, metadataOf(after)) },
			UpdateFunc: func(before, after any) { f.Changed(metadataOf(before), metadataOf(after)) },
			DeleteFunc: func(before any) { f.Changed(metadataOf(before), nil) },
		},
	})
	go func() {
		select {
		case <-informer.HasSyncedChecker().Done():
			f.Listed()
		case <-ctx.Done():
		}
	}()
	informer.RunWithContext(ctx)
}

// listFirst keeps an informer from beginning with a streamed list, whose refusal by an
// older server would be told as an error.
type listFirst struct{ *cache.ListWatch }

func (listFirst) IsWatchListSemanticsUnSupported() bool { return true }

func withoutManagedFields(object any) (any, error) {
	metadataOf(object).ManagedFields = nil
	return object, nil
}

func metadataOf(object any) *metav1.PartialObjectMetadata {
	if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = missed.Obj
	}
	return object.(*metav1.PartialObjectMetadata)
}
