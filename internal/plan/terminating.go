package plan

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// The server's words for a new object whose namespace, or whose CRD, is being deleted.
const (
	namespaceTerminating = "because it is being terminated"
	crdTerminating       = "custom resource definition is terminating"
)

// checkTerminating reports an object that the plan creates or keeps, and that is being deleted.
func (b *builder) checkTerminating(o *ObjectFacts, action ObjectAction) {
	finalizers := (&unstructured.Unstructured{Object: o.Terminating}).GetFinalizers()
	switch {
	case action == Keep && release.Terminating(o.Live):
		b.report(Warning, CodeBeingDeleted, o,
			"%s is to be kept, but someone has deleted it, and it goes once its finalizers are done. Save what it holds.", o.Ref)
	case len(finalizers) > 0:
		b.report(Warning, CodeBeingDeleted, o,
			"%s is being deleted, and is held by %s. The apply waits until it has gone, and then creates it anew. "+
				"See that those finalizers can finish.", o.Ref, enumerate(finalizers))
	case o.Terminating != nil && o.Is("", "Namespace"):
		b.report(Warning, CodeBeingDeleted, o,
			"%s is being deleted. The apply waits until it has gone, and then creates it anew.", o.Ref)
	}
}

// checkParentTerminating reports a write that is refused because its namespace or its CRD is being
// deleted, and returns whether it is one. o is nil for the release's record.
func (b *builder) checkParentTerminating(o *ObjectFacts, refusal *release.Refusal) bool {
	const advice = "Wait until it has gone; if it stays, see what its finalizers wait for."
	switch {
	case refusal.Says(namespaceTerminating):
		namespace := b.Namespace
		if o != nil {
			namespace = o.Namespace
		}
		b.report(Blocker, CodeBeingDeleted, nil, "Namespace %s is being deleted, and takes nothing new. %s",
			namespace, advice)
	case refusal.Says(crdTerminating) && o != nil:
		b.report(Blocker, CodeBeingDeleted, o, "The CRD of %s is being deleted, and takes nothing new. %s", o.Ref, advice)
	default:
		return false
	}
	return true
}
