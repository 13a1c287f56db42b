package cluster

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// HasStatusSubresource reports whether the server ignores the status in a write of the object.
func (a *APIs) HasStatusSubresource(ref release.Ref) bool {
	r, served := a.resources[kindOf(ref)]
	return served && slices.Contains(a.subresources, r.GroupVersion().WithResource(r.Resource+"/status"))
}
