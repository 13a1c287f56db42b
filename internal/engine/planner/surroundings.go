package planner

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func (v observer) surroundings(
	ctx context.Context, schedule plan.Schedule, objects []*plan.ObjectFacts, lists *quotaLists,
) (s plan.Surroundings, err error) {
	if server, err := version.ParseGeneric(v.cluster.APIs().Version.GitVersion); err == nil {
		s.KubernetesMinor = int(server.Minor())
	}
	if s.Required, err = v.required(ctx, schedule, objects); err != nil {
		return s, err
	}
	byNamespace := map[string][]*plan.ObjectFacts{}
	if v.action.MakesRevision() {
		byNamespace[v.goal.Namespace] = nil // It has the record.
	}
	for _, o := range objects {
		if o.Namespace != "" && (o.Writes() || o.Dropped()) {
			byNamespace[o.Namespace] = append(byNamespace[o.Namespace], o)
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		if !lists.atRisk.Has(namespace) {
			continue
		}
		quotas, err := v.quotas(ctx, lists, namespace, byNamespace[namespace])
		if err != nil {
			return s, err
		}
		s.Quotas = append(s.Quotas, quotas...)
	}
	return s, nil
}

// required reads what new pods and claims require, unless the plan has read it.
func (v observer) required(
	ctx context.Context, schedule plan.Schedule, objects []*plan.ObjectFacts,
) (map[release.Key]plan.Contents, error) {
	wanted := sets.New[release.Ref]()
	for _, o := range objects {
		if o.PodDryRun == nil && o.MakesPods() {
			continue
		}
		for _, need := range o.Requirements() {
			if !schedule.Knows(need.Key()) {
				wanted.Insert(need.Ref)
			}
		}
	}
	refs := wanted.UnsortedList()
	contents, err := parallel.Map(refs, func(ref release.Ref) (plan.Contents, error) { return v.contents(ctx, ref) })
	required := map[release.Key]plan.Contents{}
	for i, ref := range refs {
		required[ref.Key()] = contents[i]
	}
	return required, err
}

// contents keeps only the keys of what it reads, so that no value can be printed.
func (v observer) contents(ctx context.Context, ref release.Ref) (plan.Contents, error) {
	live, err := v.cluster.Get(ctx, ref)
	if err == nil && live == nil && ref.Kind == plan.StorageClass.Kind {
		live, err = v.volumeOfClass(ctx, ref.Name)
	}
	switch {
	case apierrors.IsForbidden(err):
		return plan.Contents{Unreadable: true}, nil
	case err != nil:
		return plan.Contents{}, fmt.Errorf("cannot read %s: %w", ref, err)
	default:
		return plan.ContentsOf(live), nil
	}
}

// volumeOfClass returns a volume that has a class, or nil. The class of one that is made by hand
// need not exist.
func (v observer) volumeOfClass(ctx context.Context, class string) (map[string]any, error) {
	volumes, err := v.cluster.List(ctx, release.Ref{APIVersion: "v1", Kind: "PersistentVolume"})
	for _, volume := range release.Items(volumes) {
		if release.Text(volume, "spec", "storageClassName") == class {
			return volume, nil
		}
	}
	return nil, err
}

// quotaLists reads the quotas of each namespace once for all releases that share credentials.
type quotaLists struct {
	// atRisk are the namespaces whose quotas are worth reading.
	atRisk sets.Set[string]
	reads  parallel.Memo[quotaQuery, *corev1.ResourceQuotaList]
}

type quotaQuery struct {
	reader    *target.Cluster
	namespace string
}

func (l *quotaLists) of(ctx context.Context, c *target.Cluster, namespace string) (*corev1.ResourceQuotaList, error) {
	return l.reads.Get(quotaQuery{c, namespace}, func() (*corev1.ResourceQuotaList, error) {
		return c.Typed.CoreV1().ResourceQuotas(namespace).List(ctx, metav1.ListOptions{})
	})
}

// quotas lists those of a namespace. If there are any, it also finds the pods that the
// changing objects have now, which the quotas count as used.
func (v observer) quotas(
	ctx context.Context, lists *quotaLists, namespace string, changing []*plan.ObjectFacts,
) ([]corev1.ResourceQuota, error) {
	list, err := lists.of(ctx, v.cluster, namespace)
	if err != nil || len(list.Items) == 0 {
		return nil, unlessForbidden(err)
	}
	return list.Items, parallel.Each(changing, func(o *plan.ObjectFacts) error {
		if o.Live == nil || !o.MakesPods() || o.Group() != "apps" && !o.Is("", "Pod") {
			return nil
		}
		pods, err := v.cluster.Pods(ctx, o.Ref, o.Live)
		if err == nil {
			o.Running = &corev1.PodList{Items: pods}
		}
		return unlessForbidden(err)
	})
}

// unlessForbidden drops the error of a read that the plan can do without.
func unlessForbidden(err error) error {
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}
