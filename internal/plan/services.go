package plan

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// checkServices reports a node port or an address that two Services of the plan ask for.
// While it is free, the dry run of each passes.
func (b *builder) checkServices() {
	if !slices.ContainsFunc(slices.Concat(b.Objects, b.Hooks), func(o *ObjectFacts) bool {
		return o.Is("", "Service") && o.Writes() && allocations(o.Desired) != nil
	}) {
		return
	}
	holders := map[string]entry{}
	for _, e := range b.schedule.entries {
		if !e.Is("", "Service") || !e.written() || e.DryRun.Skipped != "" || e.Role == RoleHook && !e.Lingers {
			continue
		}
		held := allocations(e.Live)
		for _, wanted := range without(allocations(e.Desired), func(a string) bool { return slices.Contains(held, a) }) {
			holder, taken := holders[wanted]
			if !taken {
				holders[wanted] = e
			} else if e.of == b.Facts && holder.Key() != e.Key() && !b.hasFinding(e.ObjectFacts, CodeRejected) {
				b.report(Blocker, CodeServiceConflict, e.ObjectFacts,
					"%s asks for %s, and so does Service %s of release %s. Give one of them another.",
					e.Ref, wanted, holder.NameIn(e.Namespace), holder.of.ID)
			}
		}
	}
}

// handsOver returns a Service that gives up in time what another asks for, or nil. Those that
// are waiting for that one cannot: of two that swap their ports, neither goes first.
func (s Schedule) handsOver(taker entry, waiting ...entry) *ObjectFacts {
	for _, e := range s.entries {
		if !e.Is("", "Service") || !e.written() && !e.deleted() || !s.freesInTime(e, taker) || slices.Contains(waiting, e) {
			continue
		}
		freed := sets.New(allocations(e.Live)...).Delete(allocations(e.outcome())...)
		if freed.HasAny(allocations(taker.Desired)...) &&
			(!e.DryRun.Refusal.Allocated() || s.handsOver(e, append(waiting, taker)...) != nil) {
			return e.ObjectFacts
		}
	}
	return nil
}

// allocations names what a Service holds, and no other in the cluster can.
func allocations(object map[string]any) []string {
	service, _ := decode[corev1.Service](object)
	ports := []int32{service.Spec.HealthCheckNodePort}
	for _, port := range service.Spec.Ports {
		ports = append(ports, port.NodePort)
	}
	var names []string
	for _, port := range ports {
		if port != 0 {
			names = append(names, fmt.Sprint("node port ", port))
		}
	}
	for _, address := range append(service.Spec.ClusterIPs, service.Spec.ClusterIP) {
		if address != "" && address != corev1.ClusterIPNone {
			names = append(names, "the address "+address)
		}
	}
	return names
}
