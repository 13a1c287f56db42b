package cluster

import (
	"context"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
)

// rewatchDelay is the pause after a watch that broke or was not allowed. For a
// user who may read but not watch, it is the interval of a poll.
const rewatchDelay = time.Second

// Until shows done each state of an object, nil for none, until it returns true.
func (c *Client) Until(ctx context.Context, ref release.Ref, done func(object map[string]any) bool) error {
	if object, err := c.Get(ctx, ref); err == nil && done(object) {
		return nil
	}
	for {
		finished, err := c.follow(ctx, ref, done)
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

func (c *Client) follow(ctx context.Context, ref release.Ref, done func(map[string]any) bool) (finished bool, err error) {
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
	for event := range watcher.ResultChan() {
		changed, ok := event.Object.(*unstructured.Unstructured)
		if !ok || event.Type == watch.Error {
			break
		}
		object = changed.Object
		if event.Type == watch.Deleted {
			object = nil
		}
		if done(object) {
			return true, nil
		}
	}
	return false, nil
}
