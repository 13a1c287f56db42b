package helm

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Lookup answers the template function of that name: with a list if the query
// has no name, and with nil if there is no such object.
type Lookup func(query release.Ref) (map[string]any, error)

// EmptyCluster is the Lookup that finds nothing.
func EmptyCluster(release.Ref) (map[string]any, error) { return nil, nil }

// asFunction is the lookup as templates call it.
func (l Lookup) asFunction(apiVersion, kind, namespace, name string) (map[string]any, error) {
	object, err := l(release.Ref{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name})
	if object == nil || err != nil {
		return map[string]any{}, err
	}
	return runtime.DeepCopyJSON(object), nil // Templates may change it.
}

// lookupClient is as much of a dynamic client as Helm 3's lookup function uses.
type lookupClient struct {
	dynamic.NamespaceableResourceInterface
	lookup Lookup
	query  release.Ref
	// functions is the answer for functionsAPI.
	functions map[string]any
}

func (c lookupClient) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	c.query = release.Ref{APIVersion: apiVersion, Kind: kind}
	return c, true, nil
}

func (c lookupClient) Namespace(namespace string) dynamic.ResourceInterface {
	c.query.Namespace = namespace
	return c
}

func (c lookupClient) Get(
	_ context.Context, name string, _ metav1.GetOptions, _ ...string,
) (*unstructured.Unstructured, error) {
	if c.query.APIVersion == functionsAPI {
		return &unstructured.Unstructured{Object: c.functions}, nil
	}
	object, err := c.lookup.asFunction(c.query.APIVersion, c.query.Kind, c.query.Namespace, name)
	if len(object) == 0 && err == nil {
		err = apierrors.NewNotFound(schema.GroupResource{Resource: c.query.Kind}, name)
	}
	return &unstructured.Unstructured{Object: object}, err
}

func (c lookupClient) List(ctx context.Context, _ metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	found, err := c.Get(ctx, "", metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	list := &unstructured.UnstructuredList{}
	list.SetUnstructuredContent(found.Object)
	return list, nil
}
