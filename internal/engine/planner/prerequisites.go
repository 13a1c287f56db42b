package planner

import (
	"context"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// crds observes the crds folders of a chart and its subcharts.
func (v observer) crds(ctx context.Context, c *helm.Chart) ([]*object, error) {
	if v.options.CRDs == release.CRDsSkip {
		return nil, nil
	}
	documents, err := helm.CRDs(c)
	if err != nil {
		return nil, err
	}
	var crds []*object
	for _, document := range documents {
		ref := v.kinds.locate(document.Ref)
		if slices.ContainsFunc(crds, func(o *object) bool { return o.Key() == ref.Key() }) {
			continue
		}
		desired := release.InNamespace(document.Object, ref.Namespace).Object
		crds = append(crds, &object{
			ObjectFacts: plan.ObjectFacts{Ref: ref, Role: plan.RoleCRD, Desired: desired},
			rendered:    document.Object,
			ignored:     v.options.Ignored(ref),
		})
	}
	err = v.all(ctx, crds)
	for _, o := range crds {
		if o.IsCRD() && o.Live != nil && v.options.CRDs != release.CRDsUpdate {
			o.dropSpec()
		}
	}
	return crds, err
}

// dropSpec frees the schemas of a CRD that has been compared, and is left as it is. They run to megabytes.
// Its step has no action and is Shared, so an apply sends nothing of it.
func (o *object) dropSpec() {
	for _, version := range []*map[string]any{&o.Live, &o.Desired, &o.rendered} {
		*version = maps.Clone(*version)
		delete(*version, "spec")
	}
}

func namespaceObject(name string, wanted release.Namespace) *object {
	ref := release.Ref{APIVersion: "v1", Kind: "Namespace", Name: name}
	var u unstructured.Unstructured
	u.SetAPIVersion(ref.APIVersion)
	u.SetKind(ref.Kind)
	u.SetName(name)
	u.SetLabels(wanted.Labels)
	u.SetAnnotations(wanted.Annotations)
	facts := plan.ObjectFacts{Ref: ref, Role: plan.RoleNamespace, Desired: u.Object}
	return &object{rendered: u.Object, ObjectFacts: facts}
}

// carriedNamespaces gives each declared namespace to the first release in it, or
// else to the first of all, so that it is planned even if no release changes.
func carriedNamespaces(goals []Goal, declared map[string]release.Namespace) map[release.ID][]string {
	carried := map[release.ID][]string{}
	present := slices.DeleteFunc(slices.Clone(goals), func(g Goal) bool { return !g.rendersChart() })
	for name := range declared {
		if len(present) > 0 {
			first := slices.IndexFunc(present, func(g Goal) bool { return g.Namespace == name })
			carrier := present[max(first, 0)].ID
			carried[carrier] = append(carried[carrier], name)
		}
	}
	return carried
}

// withNamespaces adds the namespaces that the release carries, and the
// declared ones that its objects are in, since nothing orders it after their
// carrier. They are written first: the release's record lives in one.
func (v observer) withNamespaces(ctx context.Context, seen observation) (observation, error) {
	own, names := v.goal.Namespace, slices.Clone(v.namespaces)
	if v.action.MakesRevision() {
		names = append(names, own)
		for _, o := range seen.members {
			names = append(names, o.Namespace)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		wanted, declared := v.request.Namespaces[name]
		namespace := namespaceObject(name, wanted)
		makes := func(o *object) bool { return o.Key() == namespace.Key() && o.Desired != nil && o.Live == nil }
		madeByNeed := func(need *planned) bool { return slices.ContainsFunc(need.objects(), makes) }
		if i := slices.IndexFunc(seen.members, makes); i >= 0 { // The chart holds it.
			namespace, seen.members = seen.members[i], slices.Concat(seen.members[:i], seen.members[i+1:])
		} else if slices.ContainsFunc(v.needs, madeByNeed) {
			continue
		} else if needed, err := v.namespace(ctx, namespace, declared); err != nil {
			return seen, err
		} else if !needed {
			continue
		}
		seen.prerequisites = append([]*object{namespace}, seen.prerequisites...)
	}
	return seen, nil
}

func (v observer) namespace(ctx context.Context, namespace *object, declared bool) (needed bool, err error) {
	creates := namespace.Name == v.goal.Namespace && v.options.CreateNamespace && v.head.Revision == 0
	if !declared && !creates {
		return false, nil
	}
	switch live, err := v.cluster.Get(ctx, namespace.Ref); {
	case apierrors.IsForbidden(err): // A user confined to it has it.
		namespace.Unreadable, namespace.Live = true, namespace.Desired
		return declared, nil
	case err != nil, live != nil && !declared:
		return false, err
	case live == nil && creates: // Helm gives it this label.
		created := unstructured.Unstructured{Object: namespace.Desired}
		created.SetLabels(labels.Merge(labels.Set{"name": namespace.Name}, created.GetLabels()))
	}
	return true, v.object(ctx, namespace)
}
