package cluster

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// rewatchDelay is the pause after a watch that broke or was not allowed. For a
// user who may read but not watch, it is the interval of a poll.
const rewatchDelay = time.Second

// Until shows done each state of an object, nil for none, until it returns true.
//
// The retries are ours: client-go's Until and UntilWithSync need the right to watch, or to list.
func (c *Client) Until(ctx context.Context, ref release.Ref, done func(object map[string]any) bool) error {
	if object, err := c.Get(ctx, ref); err == nil && done(object) {
		return nil
	}
	for {
		finished, err := c.watchOnce(ctx, ref, done)
		if finished || err != nil && ctx.Err() == nil && !Transient(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(rewatchDelay):
		}
	}
}

// watchOnce reports whether done returned true before the watch ended.
func (c *Client) watchOnce(ctx context.Context, ref release.Ref, done func(map[string]any) bool) (bool, error) {
	watcher := watch.NewEmptyWatch()
	if resource, err := c.resource(ref); err == nil {
		only := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", ref.Name).String()}
		if opened, err := resource.Watch(ctx, only); err == nil {
			watcher = opened
		}
	}
	defer watcher.Stop()

	// A watch says nothing of an object that went just before it began.
	object, err := c.Get(ctx, ref)
	if err != nil || done(object) {
		return err == nil, err
	}
	_, err = watchtools.UntilWithoutRetry(ctx, watcher, func(event watch.Event) (bool, error) {
		changed, ok := event.Object.(*unstructured.Unstructured)
		if !ok || event.Type == watch.Error {
			return false, watchtools.ErrWatchClosed
		}
		if event.Type == watch.Deleted {
			return done(nil), nil
		}
		return done(changed.Object), nil
	})
	return err == nil, nil // The caller replaces a watch that broke.
}
