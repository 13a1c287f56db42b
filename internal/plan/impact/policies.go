package impact

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A direction is ingress or egress, in the words of a NetworkPolicy.
type direction struct{ field, policyType, peers string }

var directions = [2]direction{{"ingress", "Ingress", "from"}, {"egress", "Egress", "to"}}

const anywhere, anyPort = "anywhere", "any port"

// A flow is traffic that a policy allows. The peer is exact, and label is how a line names it.
type flow struct{ peer, port, label string }

// A policy is one side of a NetworkPolicy.
type policy struct {
	// limits and flows are by direction.
	limits   [2]bool
	flows    [2][]flow
	selector selector
	covers   []*pair
}

// networkPolicies reports each policy that comes, goes, widens or narrows.
func (a *analysis) networkPolicies() {
	policies := map[*pair][2]policy{}
	var readable []*pair
	// alike holds the policies that come and those that go. One that is among both only has a new name.
	alike := [2]map[string]bool{{}, {}}
	limited := [2]map[*pair]bool{{}, {}}
	for _, p := range a.members("networking.k8s.io", "NetworkPolicy") {
		was, wasKnown := a.readPolicy(p.on[before], before)
		is, isKnown := a.readPolicy(p.on[after], after)
		if !wasKnown || !isKnown {
			if p.differs("spec") {
				a.tooLarge(Exposure, p)
			}
			continue
		}
		policies[p], readable = [2]policy{was, is}, append(readable, p)
		if !p.updated() {
			alike[before][was.essence(p)], alike[after][is.essence(p)] = true, true
		}
		for _, workload := range was.covers {
			for d := range directions {
				limited[d][workload] = limited[d][workload] || was.limits[d]
			}
		}
	}
	for _, p := range readable {
		switch was, is := policies[p][before], policies[p][after]; {
		case p.created() && alike[before][is.essence(p)], p.deleted() && alike[after][was.essence(p)]:
		case p.created() && a.Install:
			for d, way := range directions {
				if is.restricts(d) {
					a.say(statement{Exposure, minor, "limits", way.field}, p, nil)
				}
			}
		case p.deleted():
			a.deletedPolicy(p, was)
		default:
			for d := range directions {
				a.compareFlows(p, d, was, is, slices.ContainsFunc(is.covers, func(w *pair) bool { return limited[d][w] }))
			}
			if p.updated() {
				a.compareCover(p, was, is)
			}
		}
	}
}

// restricts reports whether the policy, taken alone, stops any traffic in a direction.
func (p policy) restricts(d int) bool {
	return p.limits[d] && len(flowsBeyond([]flow{{peer: anywhere, port: anyPort}}, p.flows[d])) > 0
}

func (p policy) essence(of *pair) string {
	words := []string{of.latest().namespace, p.selector.String(), fmt.Sprint(p.limits)}
	for d, flows := range p.flows {
		for _, f := range flows {
			words = append(words, fmt.Sprint(d, f.peer, " ", f.port))
		}
	}
	slices.Sort(words)
	return strings.Join(words, "\n")
}

func (a *analysis) readPolicy(v version, s side) (p policy, known bool) {
	if !v.exists() {
		return p, true
	}
	spec := v.at("spec")
	p.selector = selectorOf(spec.at("podSelector"))
	if p.covers, known = a.selected(s, v.namespace, p.selector); !known {
		return p, false
	}
	types := spec.at("policyTypes").texts()
	for i, d := range directions {
		rules := spec.at(d.field).items()
		p.limits[i] = slices.Contains(types, d.policyType) || len(types) == 0 && (i == 0 || len(rules) > 0)
		if !p.limits[i] {
			continue
		}
		for _, item := range rules {
			peers, ports := orOne(item.at(d.peers).items(), item), orOne(item.at("ports").items(), item)
			if !a.afford(len(peers), len(ports)) {
				return p, false
			}
			for _, peer := range peers {
				f := a.peer(peer, v, s)
				for _, port := range ports {
					f.port = policyPort(port)
					p.flows[i] = append(p.flows[i], f)
				}
			}
		}
	}
	return p, true
}

func (a *analysis) peer(peer node, in version, s side) flow {
	if block := peer.at("ipBlock"); block.exists() {
		name := block.at("cidr").text()
		if except := block.at("except").texts(); len(except) > 0 {
			name += " except " + strings.Join(slices.Sorted(slices.Values(except)), " and ")
		}
		return flow{peer: name, label: a.quote(name)}
	}
	pods, namespaces := selectorOf(peer.at("podSelector")), peer.at("namespaceSelector")
	name := "any pod"
	if pods != nil {
		name = "pods with " + pods.String()
	}
	switch {
	case namespaces.exists() && selectorOf(namespaces) == nil:
		name += " in any namespace"
	case namespaces.exists():
		name += " in namespaces with " + selectorOf(namespaces).String()
	case pods != nil:
		if found, _ := a.selected(s, in.namespace, pods); len(found) == 1 {
			return flow{peer: name, label: found[0].subject().name}
		}
	case peer.at("podSelector").exists():
		name += " in the namespace"
	default:
		name = anywhere
	}
	return flow{peer: name, label: a.quote(name)}
}

func policyPort(port node) string {
	switch number, end := port.at("port"), port.at("endPort"); {
	case !port.exists():
		return anyPort
	case !number.exists():
		return "any " + cmp.Or(port.at("protocol").text(), "TCP") + " port"
	case end.exists():
		return portName(node{value: number.text() + "-" + end.text()}, port.at("protocol"))
	default:
		return portName(number, port.at("protocol"))
	}
}

// flowsBeyond returns the flows that others do not allow.
func flowsBeyond(flows, others []flow) []flow {
	has := map[[2]string]bool{}
	for _, f := range others {
		has[[2]string{f.peer, f.port}] = true
	}
	return slices.DeleteFunc(unique(flows), func(f flow) bool {
		return has[[2]string{f.peer, f.port}] || has[[2]string{anywhere, f.port}] ||
			has[[2]string{f.peer, anyPort}] || has[[2]string{anywhere, anyPort}]
	})
}

// compareFlows reports one direction. limited says that a policy already limits some of the pods,
// so that a further one can only let more through.
func (a *analysis) compareFlows(p *pair, d int, was, is policy, limited bool) {
	way, path := directions[d], diff.Fields("spec", directions[d].field)
	say := func(w weight, verb, what string, flows []flow) {
		if len(flows) > 0 {
			a.say(statement{Exposure, w, verb, what + " " + a.spellFlows(way, flows)}, p, path)
		}
	}
	switch {
	case was.limits[d] && !is.limits[d]:
		if was.restricts(d) {
			a.say(statement{Exposure, gain, "no longer limits", way.field}, p, diff.Fields("spec"))
		}
	case !is.limits[d]:
	case was.limits[d]:
		say(gain, "now allows", way.field, flowsBeyond(is.flows[d], was.flows[d]))
		say(minor, "no longer allows", way.field, flowsBeyond(was.flows[d], is.flows[d]))
	case len(is.flows[d]) == 0:
		a.say(statement{Exposure, notable, "now denies", "all " + way.field + " that no other policy allows"}, p, nil)
	case !is.restricts(d): // It undoes any other policy on its pods, such as a namespace's default.
		a.say(statement{Exposure, gain, "now allows", "all " + way.field + ", whatever other policies deny"}, p, path)
	case limited:
		say(gain, "now allows", way.field, is.flows[d])
	default:
		say(minor, "now allows", way.field+" only", is.flows[d])
	}
}

func (a *analysis) spellFlows(way direction, flows []flow) string {
	type opening struct{ peer, ports string }
	var openings []opening
	for _, same := range groupBy(unique(flows), func(f flow) string { return f.peer }) {
		var ports []fact
		for _, f := range same {
			ports = append(ports, fact{text: f.port})
		}
		words := a.counted("port", ports)
		if strings.HasPrefix(ports[0].text, "any ") {
			words = a.list(textsOf(ports))
		}
		openings = append(openings, opening{same[0].label, words})
	}
	var clauses []string
	for _, same := range groupBy(openings, func(o opening) string { return o.ports }) {
		var peers []string
		for _, o := range same {
			peers = append(peers, a.secrets.Name(o.peer))
		}
		clauses = append(clauses, way.peers+" "+braced(peers)+" on "+same[0].ports)
	}
	return strings.Join(clauses, "; ")
}

func (a *analysis) deletedPolicy(p *pair, was policy) {
	switch freed := reselected(was.covers, nil); {
	case was.selector == nil:
		a.say(statement{Exposure, gain, "no longer limits", "any pod of the namespace"}, p, nil)
	case freed != nil:
		a.say(statement{Exposure, gain, "no longer limits", "the traffic of " + a.naming(freed, false)}, p, nil)
	case was.covers == nil:
		a.say(statement{Exposure, gain, "goes", "away, having selected none of the release's pods"}, p, nil)
	default:
		a.say(statement{Exposure, minor, "goes", "away with the pods"}, p, nil)
	}
}

// compareCover reports a policy that stays, and applies to other pods.
func (a *analysis) compareCover(p *pair, was, is policy) {
	path := diff.Fields("spec", "podSelector")
	freed, caught := reselected(was.covers, is.covers), reselected(is.covers, was.covers)
	if freed != nil {
		a.say(statement{Exposure, gain, "no longer applies", "to " + a.naming(freed, false)}, p, path)
	}
	if caught != nil {
		a.say(statement{Exposure, notable, "now applies", "to " + a.naming(caught, true)}, p, path)
	}
	if freed == nil && caught == nil && was.selector.String() != is.selector.String() &&
		(is.covers == nil || was.selector == nil || is.selector == nil) {
		a.say(statement{Exposure, gain, "now applies", "to pods with " + a.quote(is.selector.String())}, p, path)
	}
}
