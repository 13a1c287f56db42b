package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

func namespaceObject(name string, wanted manifest.Namespace) *object {
	ref := release.Ref{APIVersion: "v1", Kind: "Namespace", Name: name}
	var u unstructured.Unstructured
	u.SetAPIVersion(ref.APIVersion)
	u.SetKind(ref.Kind)
	u.SetName(name)
	u.SetLabels(wanted.Labels)
	u.SetAnnotations(wanted.Annotations)
	return &object{rendered: u.Object, ObjectFacts: plan.ObjectFacts{Ref: ref, Role: plan.RoleNamespace, Desired: u.Object}}
}

// assignNamespaces gives each declared namespace to the first release in it, or
// else to the first of all, so that it is planned even if no release changes.
func assignNamespaces(planners []*planner, declared map[string]manifest.Namespace) {
	present := slices.DeleteFunc(slices.Clone(planners), func(p *planner) bool { return p.goal.State != manifest.Present || p.goal.Revert })
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		if len(present) > 0 {
			carrier := present[max(slices.IndexFunc(present, func(p *planner) bool { return p.goal.Namespace == name }), 0)]
			carrier.namespaces = append(carrier.namespaces, name)
		}
	}
}

// observeNamespaces plans the namespaces that the release carries, and the
// declared ones that its objects are in, since nothing orders it after their
// carrier. They are written first: the release's record lives in one.
func (p *planner) observeNamespaces(ctx context.Context) error {
	own, names := p.facts.Namespace, slices.Clone(p.namespaces)
	if p.facts.Action.MakesRevision() {
		names = append(names, own)
		for _, o := range p.members {
			names = append(names, o.Namespace)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		wanted, declared := p.request.Namespaces[name]
		namespace := namespaceObject(name, wanted)
		makes := func(o *object) bool { return o.Key() == namespace.Key() && o.Desired != nil && o.Live == nil }
		if i := slices.IndexFunc(p.members, makes); i >= 0 { // The chart holds it.
			namespace, p.members = p.members[i], slices.Concat(p.members[:i], p.members[i+1:])
		} else if slices.ContainsFunc(p.needs, func(need *planner) bool { return slices.ContainsFunc(need.objects(), makes) }) {
			continue
		} else if needed, err := p.observeNamespace(ctx, namespace, declared); err != nil {
			return err
		} else if !needed {
			continue
		}
		p.prerequisites = slices.Insert(p.prerequisites, 0, namespace)
	}
	return nil
}

func (p *planner) observeNamespace(ctx context.Context, namespace *object, declared bool) (needed bool, err error) {
	if !declared && (namespace.Name != p.facts.Namespace || !p.goal.CreateNamespace || p.facts.Head != nil) {
		return false, nil
	}
	switch live, err := p.cluster.Get(ctx, namespace.Ref); {
	case apierrors.IsForbidden(err): // A user confined to it has it.
		namespace.Unreadable, namespace.Live = true, namespace.Desired
		return declared, nil
	case err != nil, live != nil && !declared:
		return false, err
	}
	return true, p.observe(ctx, namespace)
}
