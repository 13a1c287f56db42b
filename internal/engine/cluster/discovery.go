package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// APIs is what a cluster served at one moment.
type APIs struct {
	Version version.Info
	// Names lists each group/version and group/version/Kind, sorted.
	Names []string

	resources map[schema.GroupVersionKind]resource
	// subresources are named as in deployments/status.
	subresources []schema.GroupVersionResource
	// deletable holds one version of each kind that the garbage collector handles.
	deletable []resource
	down      map[schema.GroupVersion]error
}

type resource struct {
	schema.GroupVersionResource
	kind       string
	namespaced bool
}

func (r resource) ref() release.Ref {
	return release.Ref{APIVersion: r.GroupVersion().String(), Kind: r.kind}
}

// Discover asks the server what it serves. Other methods use the last answer.
func (c *Client) Discover(ctx context.Context) error {
	c.apis.Lock()
	defer c.apis.Unlock()
	limit := cmp.Or(c.config.Timeout, discoveryTimeout)
	ctx, cancel := c.WithTimeout(unqueued(ctx), limit, noAnswerIn(limit))
	defer cancel()
	httpClient := &http.Client{Transport: &headStart{next: c.transport, ctx: ctx}}
	client, err := discovery.NewDiscoveryClientForConfigAndClient(c.config, httpClient)
	if err != nil {
		return err
	}
	apis := &APIs{resources: map[schema.GroupVersionKind]resource{}}
	var contact errgroup.Group
	contact.Go(func() error {
		err := c.readVersion(ctx, &apis.Version)
		if err != nil {
			cancel()
		}
		return err
	})
	groups, lists, err := client.ServerGroupsAndResourcesWithContext(ctx)
	if partial, ok := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); ok {
		apis.down = partial.Groups
		err = nil
	}
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	if err := cmp.Or(contact.Wait(), err); err != nil {
		return c.unreachable(err)
	}
	for _, group := range groups {
		for _, served := range group.Versions {
			apis.Names = append(apis.Names, served.GroupVersion)
		}
	}
	listed := map[schema.GroupResource]bool{}
	for _, list := range lists {
		groupVersion, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return err
		}
		for _, r := range list.APIResources {
			apis.Names = append(apis.Names, list.GroupVersion+"/"+r.Kind)
			if strings.Contains(r.Name, "/") {
				apis.subresources = append(apis.subresources, groupVersion.WithResource(r.Name))
				continue
			}
			found := resource{groupVersion.WithResource(r.Name), r.Kind, r.Namespaced}
			apis.resources[groupVersion.WithKind(r.Kind)] = found
			deletable := slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "delete")
			if deletable && !listed[found.GroupResource()] {
				listed[found.GroupResource()] = true
				apis.deletable = append(apis.deletable, found)
			}
		}
	}
	slices.Sort(apis.Names)
	apis.Names = slices.Compact(apis.Names)
	c.apis.Store(apis)
	return nil
}

// readVersion is the request that finds out quickly whether anyone is there.
func (c *Client) readVersion(ctx context.Context, into *version.Info) error {
	ctx, cancel := c.WithTimeout(ctx, contactTimeout, noAnswerIn(contactTimeout))
	defer cancel()
	body, err := c.Typed.Discovery().RESTClient().Get().AbsPath("/version").MaxRetries(1).Do(ctx).Raw()
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return json.Unmarshal(body, into)
}

func noAnswerIn(limit time.Duration) error { return fmt.Errorf("no answer in %s", limit) }

// APIs returns the last answer of Discover.
func (c *Client) APIs() *APIs { return c.apis.Load() }

func kindOf(ref release.Ref) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
}

// Scope reports whether the cluster serves the object's kind in its API version,
// and whether that kind is namespaced.
func (a *APIs) Scope(ref release.Ref) (namespaced, served bool) {
	r, served := a.resources[kindOf(ref)]
	return r.namespaced, served
}

// Serves reports whether the cluster serves the object's kind in its API version.
func (a *APIs) Serves(ref release.Ref) bool {
	_, served := a.Scope(ref)
	return served
}

// ServedAs returns the API versions in which the object's group has its kind.
func (a *APIs) ServedAs(ref release.Ref) []string {
	var versions []string
	for kind := range a.resources {
		if ref.Is(kind.Group, kind.Kind) {
			versions = append(versions, kind.GroupVersion().String())
		}
	}
	slices.Sort(versions)
	return versions
}

// Find returns an API version and the kind for what a user calls Kind or
// Kind.group, in any case, or by its plural.
//
// client-go's REST mapper would also take a mere prefix of a group, and pick another version.
func (a *APIs) Find(name string) (ref release.Ref, found bool) {
	wanted := schema.ParseGroupKind(name)
	for _, r := range a.resources {
		named := strings.EqualFold(r.kind, wanted.Kind) || r.Resource == wanted.Kind
		candidate := r.ref().APIVersion
		// Among several, Kubernetes' own has the shortest name.
		shorter := cmp.Or(len(candidate)-len(ref.APIVersion), cmp.Compare(candidate, ref.APIVersion)) < 0
		if named && (wanted.Group == "" || wanted.Group == r.Group) && (!found || shorter) {
			ref, found = r.ref(), true
		}
	}
	return ref, found
}

// outage returns an error if the object's API is registered but does not answer.
func (a *APIs) outage(ref release.Ref) error {
	if a.down[kindOf(ref).GroupVersion()] != nil {
		return fmt.Errorf("the API %s of %s is down; see kubectl get apiservices", ref.APIVersion, ref)
	}
	return nil
}

// unreachable describes the failure of the first request as one line.
func (c *Client) unreachable(err error) error {
	if apierrors.IsUnauthorized(err) {
		return fmt.Errorf("the cluster at %s does not accept your credentials; log in again", c.host)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if cause, failed := strings.CutPrefix(err.Error(), "getting credentials: "); failed { // client-go wraps nothing.
		return fmt.Errorf("cannot log in to the cluster at %s (%s)", c.host, cause)
	}
	return fmt.Errorf("cannot reach the cluster at %s (%w); check your kubeconfig, context and network", c.host, err)
}

// HasStatus reports whether the server ignores the status in a write of the object.
func (a *APIs) HasStatus(ref release.Ref) bool {
	r, served := a.resources[kindOf(ref)]
	return served && slices.Contains(a.subresources, r.GroupVersion().WithResource(r.Resource+"/status"))
}
