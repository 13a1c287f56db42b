package helm

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// lookupClient is as much of a dynamic client as Helm's lookup function uses.
type lookupClient struct {
	dynamic.NamespaceableResourceInterface
	lookup Lookup
	query  release.Ref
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
	ctx context.Context, name string, _ metav1.GetOptions, _ ...string,
) (*unstructured.Unstructured, error) {
	c.query.Name = name
	if c.query.APIVersion == dnsAPI {
		answer, err := answerDNS(ctx, c.query)
		return &unstructured.Unstructured{Object: answer}, err
	}
	object, err := c.lookup(c.query)
	if object == nil && err == nil {
		err = apierrors.NewNotFound(schema.GroupResource{Resource: c.query.Kind}, name)
	}
	if err != nil {
		return nil, err
	}
	return (&unstructured.Unstructured{Object: object}).DeepCopy(), nil // Templates may change it.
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
