package merge

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// unions lists fields of which an object may have one, and whose Go types do not
// say so.
var unions = [][]string{
	{"value", "valueFrom"},
	{"exec", "httpGet", "tcpSocket", "grpc", "sleep"},
	{"configMapKeyRef", "secretKeyRef", "fieldRef", "resourceFieldRef"},
	{"configMapRef", "secretRef"},
}

// dropConflicting removes what someone else put in place of, or in the way of, a field
// that the release wants.
func (r *Result) dropConflicting(at place, want, merged map[string]any) {
	if at.schema == nil {
		return
	}
	// One more key in a Service's selector cuts its pods off.
	narrowed := r.Desired["kind"] == "Service" && at.path.Is(diff.Fields("spec", "selector"))
	wanted := func(name string) bool { return want[name] != nil }
	for name := range merged {
		if wanted(name) {
			continue
		}
		excluded := slices.ContainsFunc(unions, func(union []string) bool {
			return slices.Contains(union, name) && slices.ContainsFunc(union, wanted)
		})
		if r.Desired["kind"] == "PodDisruptionBudget" {
			excluded = excluded ||
				name == "minAvailable" && wanted("maxUnavailable") ||
				name == "maxUnavailable" && wanted("minAvailable")
		}
		if path := at.path.Child(name); excluded || narrowed && isPerson(r.Manager(path)) {
			delete(merged, name)
			r.noteDrift(path, r.Manager(path))
		}
	}
}

// mirrors maps a field of a pod's spec to the one from which the server restores it.
var mirrors = map[string]string{"serviceAccountName": "serviceAccount", "serviceAccount": "serviceAccountName"}

// dropMirrors removes the server's copy of a field that changes, which would undo the change.
func (r *Result) dropMirrors(at place, want, live, merged map[string]any) {
	if at.schema == nil || at.path.LastField() != "spec" {
		return
	}
	for name, mirror := range mirrors {
		if want[mirror] == nil && !diff.Equal(merged[name], live[name]) && r.means(at, name, want[name]) {
			delete(merged, mirror)
		}
	}
}

// means reports whether a field that differs from the live one is to be written for a
// reason: the chart or someone else changed it. Otherwise the server made the difference.
func (r *Result) means(at place, name string, want any) bool {
	field := at.field(name, want)
	return !diff.AnyContains(r.Ignored, field.path) && (!field.unchanged(want) || isForeign(r.Manager(field.path)))
}
