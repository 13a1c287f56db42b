package cluster

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// ErrUnserved reports a kind that the cluster did not have at the last discovery.
var ErrUnserved = errors.New("the cluster has no such kind")

func (c *Client) resource(ref release.Ref) (dynamic.ResourceInterface, error) {
	if err := c.APIs().outage(ref); err != nil {
		return nil, err
	}
	r, served := c.APIs().resources[kindOf(ref)]
	if !served {
		return nil, fmt.Errorf("%w: %s in %s", ErrUnserved, ref.Kind, ref.APIVersion)
	}
	if !r.namespaced {
		return c.dynamic.Resource(r.GroupVersionResource), nil
	}
	return c.dynamic.Resource(r.GroupVersionResource).Namespace(ref.Namespace), nil
}

// cannotExist reports an object whose kind is not served, or whose name is still
// to be generated, or is none that the server could store.
func cannotExist(ref release.Ref, err error) bool {
	return errors.Is(err, ErrUnserved) || ref.Name == "" || len(rest.IsValidPathSegmentName(ref.Name)) > 0
}

// Get returns a live object, or nil if there is none.
func (c *Client) Get(ctx context.Context, ref release.Ref) (map[string]any, error) {
	resource, err := c.resource(ref)
	if cannotExist(ref, err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	object, err := content(resource.Get(ctx, ref.Name, metav1.GetOptions{}))
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return object, err
}

// List returns the list of ref's kind, in ref's namespace if it has one.
func (c *Client) List(ctx context.Context, ref release.Ref) (map[string]any, error) {
	return c.ListWhere(ctx, ref, "")
}

// ListWhere is List with a field selector.
func (c *Client) ListWhere(ctx context.Context, ref release.Ref, fields string) (map[string]any, error) {
	resource, err := c.resource(ref)
	if err != nil {
		return nil, err
	}
	list, err := resource.List(ctx, metav1.ListOptions{FieldSelector: fields})
	if err != nil {
		return nil, err
	}
	return list.UnstructuredContent(), nil
}

// Read returns an object, or a list if the query has no name.
func (c *Client) Read(ctx context.Context, query release.Ref) (map[string]any, error) {
	if query.Name == "" {
		return c.List(ctx, query)
	}
	return c.Get(ctx, query)
}

func content(object *unstructured.Unstructured, err error) (map[string]any, error) {
	if err != nil {
		return nil, err
	}
	return object.Object, nil
}
