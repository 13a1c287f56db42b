package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// addNamespaces gives each declared namespace to the first release in it, or else to the first
// of all, as a plan does. A release's own namespaces are counterparts, whatever their names.
func addNamespaces(all []*comparison, from, to map[string]release.Namespace) {
	failed := func(c *comparison) bool { return c.from.Err != nil || c.to.Err != nil }
	carriers := slices.DeleteFunc(slices.Clone(all), failed)
	if len(carriers) == 0 {
		return
	}
	compared, olderSeen, newerSeen := sets.New[[2]string](), sets.New[string](), sets.New[string]()
	add := func(c *comparison, older, newer string) {
		before, was := from[older]
		after, is := to[newer]
		if !was && !is || compared.Has([2]string{older, newer}) {
			return
		}
		compared.Insert([2]string{older, newer})
		olderSeen.Insert(older)
		newerSeen.Insert(newer)
		var stored map[string]any
		if was {
			stored = namespaceDocument(newer, before).Object
		}
		// One that is no longer declared is not deleted, so only its labels and annotations go.
		c.Objects = slices.Insert(c.Objects, 0, Compared(namespaceDocument(newer, after), stored))
	}
	for _, c := range carriers {
		add(c, c.from.Namespace, c.to.Namespace)
	}
	for _, name := range sets.List(sets.KeySet(from).Union(sets.KeySet(to))) {
		_, was := from[name]
		_, is := to[name]
		if was && is || was && !olderSeen.Has(name) || is && !newerSeen.Has(name) {
			add(carriers[0], name, name)
		}
	}
}

func namespaceDocument(name string, declared release.Namespace) release.Document {
	ref := release.Ref{APIVersion: "v1", Kind: "Namespace", Name: name}
	var u unstructured.Unstructured
	u.SetAPIVersion(ref.APIVersion)
	u.SetKind(ref.Kind)
	u.SetName(name)
	if len(declared.Labels) > 0 {
		u.SetLabels(declared.Labels)
	}
	if len(declared.Annotations) > 0 {
		u.SetAnnotations(declared.Annotations)
	}
	return release.Document{Ref: ref, Object: u.Object}
}
