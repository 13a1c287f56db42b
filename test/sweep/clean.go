package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
)

// An address is where the API serves an object.
type address struct {
	resource        schema.GroupVersionResource
	namespace, name string
}

func (s *site) list(ctx context.Context, resources []schema.GroupVersionResource) (
	map[address]metav1.ObjectMeta, error,
) {
	objects := map[address]metav1.ObjectMeta{}
	for _, resource := range resources {
		list, err := s.client.Resource(resource).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		for _, item := range list.Items {
			objects[address{resource, item.Namespace, item.Name}] = item.ObjectMeta
		}
	}
	return objects, nil
}

// clean deletes every object that the fresh cluster lacked. Custom resources go
// with their definitions, unless a finalizer holds them; then it gives up.
func (s *site) clean(ctx context.Context) error {
	// A count of rounds, unlike a deadline, allows for a busy machine.
	rounds := wait.Backoff{Steps: 12, Duration: 50 * time.Millisecond, Factor: 1.5}
	var left []address
	err := wait.ExponentialBackoffWithContext(ctx, rounds, func(ctx context.Context) (bool, error) {
		objects, err := s.list(ctx, s.builtIn)
		if err != nil {
			return false, err
		}
		for a := range s.original {
			if _, found := objects[a]; !found && a.resource.Resource != "events" { // Those expire.
				return false, fmt.Errorf("its own %s %s is gone", a.resource.Resource, a.name)
			}
			delete(objects, a)
		}
		left = slices.SortedFunc(maps.Keys(objects), func(a, b address) int { return a.turn() - b.turn() })
		for _, a := range left {
			_ = s.remove(ctx, a, objects[a]) // The next round sees what has stayed.
		}
		return len(left) == 0, nil
	})
	if err != nil && len(left) > 0 {
		return fmt.Errorf("%w, with %s %s left", err, left[0].resource.Resource, left[0].name)
	}
	return err
}

// turn orders deletions: first what could refuse the others, and then the
// namespaces, so that the controllers make nothing more in them.
func (a address) turn() int {
	switch {
	case a.resource.Group == "admissionregistration.k8s.io":
		return 0
	case a.resource.Resource == "namespaces":
		return 1
	default:
		return 2
	}
}

// remove takes an object a step towards its end, and waits for no controller.
func (s *site) remove(ctx context.Context, a address, object metav1.ObjectMeta) error {
	client := s.client.Resource(a.resource).Namespace(a.namespace)
	switch {
	case object.DeletionTimestamp == nil:
		return client.Delete(ctx, a.name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)),
			PropagationPolicy:  new(metav1.DeletePropagationBackground),
		})
	case a.resource.Resource == "customresourcedefinitions":
		return nil // Its finalizer is what takes its objects out of etcd.
	case a.resource.Resource == "namespaces":
		_, err := s.cluster.Client.CoreV1().Namespaces().Finalize(ctx,
			&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: a.name}}, metav1.UpdateOptions{})
		return err
	default:
		_, err := client.Patch(ctx, a.name, types.MergePatchType,
			[]byte(`{"metadata":{"finalizers":null}}`), metav1.PatchOptions{})
		return err
	}
}
