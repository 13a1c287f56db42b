package planner

import (
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// kinds are those that the cluster will serve when a release is applied.
type kinds struct {
	served *cluster.APIs
	// namespace is the release's.
	namespace  string
	updateCRDs bool
	// inherited are defined by the releases that it needs, and own by its own CRDs.
	inherited, own []plan.Definition
	// awaited is what the needed releases that change wait for.
	awaited []release.WaitFor
}

func kindsFor(s *subject) kinds {
	k := kinds{served: s.cluster.APIs(), namespace: s.goal.Namespace, updateCRDs: s.goal.CRDs == release.CRDsUpdate}
	for _, need := range s.needs {
		k.inherited = append(k.inherited, need.known.own...)
		if need.changes() {
			k.awaited = append(k.awaited, need.goal.WaitFor...)
		}
	}
	return k
}

// with adds the kinds that the CRDs among some objects define.
func (k kinds) with(objects []*object) kinds {
	k.own = slices.Concat(k.own, plan.Definitions(factsOf(objects), k.updateCRDs))
	return k
}

// locate returns ref with the namespace that its object will be in.
func (k kinds) locate(ref release.Ref) release.Ref {
	namespaced, served := k.served.Scope(ref)
	if !served {
		namespaced = true
		if versions := k.served.ServedAs(ref); len(versions) > 0 {
			namespaced, _ = k.served.Scope(release.Ref{APIVersion: versions[0], Kind: ref.Kind})
		} else if definition, defined := k.definitionOf(ref); defined {
			namespaced = definition.Namespaced
		}
	}
	return ref.Placed(namespaced, k.namespace)
}

func (k kinds) definitionOf(ref release.Ref) (found plan.Definition, defined bool) {
	for _, definition := range slices.Concat(k.own, k.inherited) {
		if definition.Defines(ref) && (!defined || definition.Changing) {
			found, defined = definition, true
		}
	}
	return found, defined
}

// getsNewSchema reports whether the plan creates or changes the CRD of an object,
// itself or through an operator that a needed release waits for.
func (k kinds) getsNewSchema(ref release.Ref) bool {
	definition, _ := k.definitionOf(ref)
	return definition.Changing || !k.served.Serves(ref) && awaitsKind(k.awaited, ref)
}

// futureAPIs returns what the cluster will serve when the release is applied.
func (k kinds) futureAPIs() []string {
	names := slices.Clone(k.served.Names)
	for _, definition := range slices.Concat(k.own, k.inherited) {
		for _, version := range definition.Versions {
			groupVersion := definition.Group + "/" + version
			names = append(names, groupVersion, groupVersion+"/"+definition.Kind)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// awaitsKind reports whether a waitFor names an object's kind, or a CRD of its group.
func awaitsKind(waits []release.WaitFor, object release.Ref) bool {
	return slices.ContainsFunc(waits, func(w release.WaitFor) bool {
		kind, _, _ := strings.Cut(strings.ToLower(w.Kind), ".")
		_, group, _ := strings.Cut(w.Name, ".")
		return kind == strings.ToLower(object.Kind) ||
			strings.HasPrefix(kind, "customresourcedefinition") && group == object.Group()
	})
}
