package cluster

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// lookEvery is how often a state is shown again, and the pause after a watch that broke or
// was not allowed. For a user who may read but not watch, it is the interval of a poll.
const lookEvery = time.Second

// Until shows done each state of an object, nil for none, until it returns true. A state
// that lasts is shown again, since a verdict may depend on time or on other objects.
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
		case <-time.After(lookEvery):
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
	if err != nil {
		return false, err
	}
	ticker := time.NewTicker(lookEvery)
	defer ticker.Stop()
	for !done(object) {
		select {
		case <-ctx.Done():
			return false, nil
		case <-ticker.C:
		case event := <-watcher.ResultChan():
			changed, ok := event.Object.(*unstructured.Unstructured)
			if !ok || event.Type == watch.Error {
				return false, nil // The caller replaces a watch that broke.
			}
			object = changed.Object
			if event.Type == watch.Deleted {
				object = nil
			}
		}
	}
	return true, nil
}
