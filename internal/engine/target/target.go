// Package target holds what planning and applying both ask of the cluster that a run
// works on: its objects and records, what a render read, and what a write destroys.
package target

import (
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/merge"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Cluster is the one that a run works on, as one user sees it.
type Cluster struct {
	*cluster.Client
	Store *helm.Store
	// Context is the name under which the user knows it.
	Context string
	// Driver is the value of HELM_DRIVER.
	Driver string
	// Secrets learns every secret that is met there.
	Secrets *mask.Set

	// secretLists is shared among the copies that have one client.
	secretLists *recentLists
}

// Connected returns the cluster with a client. It makes no request.
func (c Cluster) Connected(client *cluster.Client) (_ *Cluster, err error) {
	c.Client, c.secretLists = client, &recentLists{}
	c.Store, err = helm.NewStore(client, c.Driver)
	return &c, err
}

// For returns the cluster as a release's service account sees it, if it has one.
func (c *Cluster) For(spec release.Spec) (*Cluster, error) {
	if spec.ImpersonateServiceAccount == "" {
		return c, nil
	}
	namespace, name, qualified := strings.Cut(spec.ImpersonateServiceAccount, "/")
	if !qualified {
		namespace, name = spec.Namespace, spec.ImpersonateServiceAccount
	}
	client, err := c.As(namespace, name)
	if err != nil {
		return nil, err
	}
	return c.Connected(client)
}

// Apart returns the cluster with a copy of its secrets. Were unrelated releases to share
// theirs, a weak password of one would hide words in all the others.
func (c Cluster) Apart() *Cluster {
	known := c.Secrets.Export()
	c.Secrets = &mask.Set{Reveal: c.Secrets.Reveal}
	c.Secrets.Import(known)
	return &c
}

// Contact makes the first request, which is the one that reports an unreachable
// cluster quickly.
func (c *Cluster) Contact(ctx context.Context) error {
	if c.APIs() != nil {
		return nil
	}
	return c.Discover(ctx)
}

// Deployed returns a release's revision in use, if any, and the paths of its secret values.
func (c *Cluster) Deployed(ctx context.Context, id release.ID) (*helm.Revision, []diff.Path, error) {
	history, err := c.Store.History(ctx, id)
	if err != nil || history.Base() == nil {
		return nil, nil, err
	}
	base := history.Base()
	declared, err := history.RegisterSecrets(c.Secrets, base, nil)
	return base, slices.Concat(declared, c.Secrets.AddLanded(base.Values)), err
}

// LearnLookedUp learns what the charts of stored revisions may have read from Secrets. Without
// a render there is no telling which they read, so those of the namespace stand in.
func (c *Cluster) LearnLookedUp(ctx context.Context, namespace string, revisions ...*helm.Revision) error {
	if c.Secrets.Reveal || !slices.ContainsFunc(revisions, (*helm.Revision).HasUntracedLookups) {
		return nil
	}
	all := release.Ref{APIVersion: "v1", Kind: "Secret", Namespace: namespace}
	var rendered time.Time // An older list may lack what a chart has read.
	for _, r := range revisions {
		if at := r.Record.Info.LastDeployed.Time; at.After(rendered) {
			rendered = at
		}
	}
	list, err := c.secretLists.get(namespace, rendered, func() (map[string]any, error) {
		return c.ListWhere(ctx, all, "type!="+helm.RecordType)
	})
	if apierrors.IsForbidden(err) { // The records are ConfigMaps, and this user reads no more than they show.
		return nil
	}
	for _, secret := range release.Items(list) {
		c.Secrets.AddObject(secret)
	}
	return err
}

// Update sends a merge's result and returns what the server made of the object.
func Update(ctx context.Context, w cluster.Writer, ref release.Ref, merged *merge.Result) (map[string]any, error) {
	if merged.Replace {
		return w.Replace(ctx, ref, merged.Object)
	}
	patch, err := merged.Patch()
	if err != nil {
		return nil, err
	}
	return w.Patch(ctx, ref, patch)
}

var hookMark = diff.Fields("metadata", "annotations", release.HookAnnotation)

// MadeByHook does not count an object that a person copied from a chart.
func MadeByHook(live map[string]any) bool {
	_, marked := hookMark.In(live)
	return marked && !merge.Input{Live: live}.ByHand(hookMark)
}
