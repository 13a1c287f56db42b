package kustomize

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// named returns the objects of an identity, of which there must be one.
func named(objects []*object, id resid.ResId) (found []*object, err error) {
	for _, o := range objects {
		if o.patched != nil && slices.ContainsFunc(o.ids(), id.Equals) {
			found = append(found, o)
		}
	}
	if found == nil {
		return nil, fmt.Errorf("no object is %s %s of %s with %s", id.Kind, id.Name, id.ApiVersion(), namespaceOf(id))
	}
	return found, nil
}

func namespaceOf(id resid.ResId) string {
	if id.Namespace == "" {
		return "no namespace written in it; give the namespace that the chart writes, or a target"
	}
	return "the namespace " + id.Namespace + " written in it"
}

// selected returns the objects that a target selects, which may be none.
func selected(objects []*object, target release.PatchTarget) (found []*object, err error) {
	gvk := resid.Gvk{Group: target.Group, Version: target.Version, Kind: target.Kind}
	byID, idErr := types.NewSelectorRegex(&types.Selector{
		ResId: resid.ResId{Gvk: gvk, Name: target.Name, Namespace: target.Namespace},
	})
	byLabels, labelsErr := labels.Parse(target.LabelSelector)
	byAnnotations, annotationsErr := labels.Parse(target.AnnotationSelector)
	if err := cmp.Or(idErr, labelsErr, annotationsErr); err != nil {
		return nil, fmt.Errorf("target: %w", err)
	}
	for _, o := range objects {
		was, is := idOf(o.rendered), idOf(o.patched)
		if o.patched != nil && byID.MatchGvk(is.Gvk) &&
			(byID.MatchName(was.Name) || byID.MatchName(is.Name)) &&
			(byID.MatchNamespace(was.EffectiveNamespace()) || byID.MatchNamespace(is.EffectiveNamespace())) &&
			byLabels.Matches(setOf(o.patched, "labels")) && byAnnotations.Matches(setOf(o.patched, "annotations")) {
			found = append(found, o)
		}
	}
	return found, nil
}

// metadataMap returns an object's labels or annotations.
func metadataMap(fields tree, name string) tree {
	held, _, _ := unstructured.NestedFieldNoCopy(fields, "metadata", name)
	entries, _ := held.(tree)
	return entries
}

func setOf(fields tree, name string) labels.Set {
	set := labels.Set{}
	for key, value := range metadataMap(fields, name) {
		set[key] = fmt.Sprint(cmp.Or[any](value, ""))
	}
	return set
}
