package monitor

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// objectWatches has one watch for each kind that any release has.
type objectWatches struct {
	cluster *target.Cluster
	// everywhere says that one watch serves all namespaces.
	everywhere bool
	// touched is told whose object has changed.
	touched func(owner release.ID)
	// started says of each query whether its first list has arrived.
	started parallel.Memo[release.Ref, bool]
}

// watch returns once changes to the objects will be told, and reports whether that holds for all.
func (w *objectWatches) watch(ctx context.Context, objects []release.Ref) (all bool) {
	all = true
	for _, query := range objects {
		if query.Name = ""; w.everywhere {
			query.Namespace = ""
		}
		if !w.cluster.APIs().Serves(query) { // It may be later.
			all = false
			continue
		}
		listed, _ := w.started.Get(query, func() (bool, error) { return w.start(ctx, query), nil })
		all = listed && all
	}
	return all
}

// start watches a kind, and reports whether it could be listed. It is tried again, unless that is forbidden.
func (w *objectWatches) start(ctx context.Context, query release.Ref) bool {
	ctx, stop := context.WithCancel(ctx)
	var listed atomic.Bool
	tried := make(chan struct{})
	endTry := sync.OnceFunc(func() { close(tried) })
	go func() {
		defer stop()
		defer endTry()
		w.cluster.Follow(ctx, query, release.ManagedByLabel+"=Helm", cluster.Follower{
			Listed: func() {
				listed.Store(true)
				endTry()
			},
			Answered: func(err error) {
				if apierrors.IsForbidden(err) {
					stop()
				} else if err != nil {
					endTry()
				}
			},
			Changed: func(before, after *metav1.PartialObjectMetadata) {
				if listed.Load() && matters(query, before, after) {
					w.touch(before)
					w.touch(after)
				}
			},
		})
	}()
	<-tried
	return listed.Load()
}

func (w *objectWatches) touch(object *metav1.PartialObjectMetadata) {
	if object != nil {
		w.touched(release.ID{
			Name:      object.Annotations[release.OwnerNameAnnotation],
			Namespace: object.Annotations[release.OwnerNamespaceAnnotation],
		})
	}
}

// matters reports whether a change may bear on health or drift. The status of a kind that has no health does not.
func matters(kind release.Ref, before, after *metav1.PartialObjectMetadata) bool {
	switch {
	case before == nil, after == nil:
		return true
	case before.ResourceVersion == after.ResourceVersion: // It was only listed again.
		return false
	case cluster.HasHealth(kind), after.Generation == 0, before.Generation != after.Generation:
		return true
	default:
		return !maps.Equal(before.Labels, after.Labels) || !maps.Equal(before.Annotations, after.Annotations)
	}
}
