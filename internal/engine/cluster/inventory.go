package cluster

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// DeletableKinds returns one version of each kind that the garbage collector handles.
func (a *APIs) DeletableKinds() []release.Ref {
	kinds := make([]release.Ref, len(a.deletable))
	for i, kind := range a.deletable {
		kinds[i] = kind.ref()
	}
	return kinds
}

// EachMetadata visits the objects of ref's kind, in ref's namespace if it has one.
// resource is the kind's name as plural.group.
func (c *Client) EachMetadata(
	ctx context.Context, ref release.Ref, visit func(resource string, o metav1.Object),
) error {
	kind := c.APIs().resources[kindOf(ref)]
	client := c.Metadata.Resource(kind.GroupVersionResource).Namespace(ref.Namespace)
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return client.List(ctx, options)
	})
	return pages.EachListItem(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
		visit(kind.GroupResource().String(), object.(metav1.Object))
		return nil
	})
}
