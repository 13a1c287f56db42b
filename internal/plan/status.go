package plan

import (
	"maps"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// inReservedGroup reports whether the object's group is one that no chart is free to define.
// A write cannot set the status of its kinds.
func inReservedGroup(object release.Ref) bool {
	group := object.Group()
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
}

// WithoutStatus returns the object less its status. It does not modify it.
func WithoutStatus(object map[string]any) map[string]any {
	if _, has := object["status"]; has {
		object = maps.Clone(object)
		delete(object, "status")
	}
	return object
}

// writable returns what a write of a chart's object can set, as far as that is
// known without a cluster.
func writable(object map[string]any) map[string]any {
	if inReservedGroup(release.RefOf(object)) {
		return WithoutStatus(object)
	}
	return object
}
