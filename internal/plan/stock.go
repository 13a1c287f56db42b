package plan

import (
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// stockFields are all that Kubernetes puts into the objects that it makes in each namespace.
var stockFields = []diff.Path{
	diff.Fields("apiVersion"),
	diff.Fields("kind"),
	diff.Fields("metadata", "name"),
	diff.Fields("metadata", "namespace"),
	diff.Fields("metadata", "uid"),
	diff.Fields("metadata", "resourceVersion"),
	diff.Fields("metadata", "creationTimestamp"),
	diff.Fields("metadata", "managedFields"),
	diff.Fields("metadata", "annotations", "kubernetes.io/description"),
	diff.Fields("data", "ca.crt"),
}

// CameWithNamespace reports whether a live object is one that Kubernetes makes in each namespace,
// and nobody has added to it. A plan cannot see it while the namespace is yet to be made.
//
// Its managed fields cannot tell: the server tracks none for an account that began empty.
func CameWithNamespace(live map[string]any) bool {
	ref := release.RefOf(live)
	stock := ref.Group() == "" && inEveryNamespace(ref)
	diff.Walk(nil, live, func(path diff.Path, _ any) { stock = stock && diff.AnyContains(stockFields, path) })
	return stock
}
