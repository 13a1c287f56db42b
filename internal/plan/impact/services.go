package impact

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// services reports how each Service can be reached, and what it leads to.
func (a *analysis) services() {
	for _, p := range a.ofKinds("", "Service") {
		switch {
		case p.deleted():
			a.say(statement{Exposure, minor, "goes", "away"}, p, nil)
			continue
		case p.created():
			a.newService(p)
		case p.updated():
			a.changedService(p)
			a.serviceTargets(p)
		}
		was, is := p.at("spec", "externalIPs")
		a.compareFacts(p, factsOf(was), factsOf(is), grave, "answers", "no longer answers", "on external address")
	}
}

// compareFacts reports the facts that come, and those that go. noun stands before them.
func (a *analysis) compareFacts(p *pair, was, is []fact, w weight, comes, goes, noun string) {
	if added := beyond(is, was); added != nil {
		a.say(statement{Exposure, w, comes, a.counted(noun, added)}, p, added[0].path)
	}
	if gone := beyond(was, is); gone != nil {
		a.say(statement{Exposure, minor, goes, a.counted(noun, gone)}, p, gone[0].path)
	}
}

func serviceType(v version) string { return cmp.Or(v.at("spec", "type").text(), "ClusterIP") }

// reach orders the types of Service by how far away their clients may be.
func reach(v version) int {
	return slices.Index([]string{"NodePort", "LoadBalancer"}, serviceType(v)) + 1
}

// portName spells a port's number, with its protocol unless that is TCP.
func portName(number, protocol node) string {
	return strings.TrimSuffix(number.text()+"/"+cmp.Or(protocol.text(), "TCP"), "/TCP")
}

func servicePorts(v version) []fact {
	var ports []fact
	for _, port := range v.at("spec", "ports").items() {
		ports = append(ports, fact{portName(port.at("port"), port.at("protocol")), port.path})
	}
	return ports
}

// opening says where a Service can be reached.
func (a *analysis) opening(v version) string {
	if serviceType(v) == "ExternalName" {
		return "as a name for " + a.quote(v.at("spec", "externalName").text())
	}
	words := "inside the cluster"
	if reach(v) > 0 {
		words = "from outside the cluster (" + serviceType(v) + ")"
	}
	if ports := servicePorts(v); ports != nil {
		words += ", on " + a.counted("port", ports)
	}
	if ranges := v.at("spec", "loadBalancerSourceRanges").texts(); len(ranges) > 0 {
		words += ", for " + a.list(ranges)
	}
	return words
}

func (a *analysis) newService(p *pair) {
	switch v := p.on[after]; {
	case reach(v) > 0:
		a.say(statement{Exposure, grave, "becomes", "reachable " + a.opening(v)}, p, nil)
	case a.Install && serviceType(v) == "ClusterIP":
		a.say(statement{Exposure, minor, "becomes", "reachable inside the cluster"}, p, nil)
	default:
		a.say(statement{Exposure, gain, "becomes", "reachable " + a.opening(v)}, p, nil)
	}
}

func (a *analysis) changedService(p *pair) {
	was, is := p.on[before], p.on[after]
	w, port := gain, "port"
	if reach(is) > 0 {
		w, port = grave, serviceType(is)+" port"
	}
	switch path := diff.Fields("spec", "type"); {
	case reach(is) > reach(was):
		a.say(statement{Exposure, w, "becomes", "reachable " + a.opening(is)}, p, path)
		return
	case serviceType(is) == "ExternalName" && (p.differs("spec", "externalName") || serviceType(was) != "ExternalName"):
		a.say(statement{Exposure, w, "becomes", "reachable " + a.opening(is)}, p, diff.Fields("spec", "externalName"))
		return
	case serviceType(is) != serviceType(was):
		a.say(statement{Exposure, notable, "changes", "from " + serviceType(was) + " to " + serviceType(is)}, p, path)
	}
	a.compareFacts(p, servicePorts(was), servicePorts(is), w, "opens", "closes", port)
	if serviceType(is) != "LoadBalancer" {
		return
	}
	a.sourceRanges(p)
	a.guards(p)
	if _, address := p.at("spec", "loadBalancerIP"); address.text() != "" && p.differs("spec", "loadBalancerIP") {
		a.say(statement{Exposure, gain, "answers", "on external address " + a.quote(address.text())}, p, address.path)
	}
}

func (a *analysis) sourceRanges(p *pair) {
	was, is := p.at("spec", "loadBalancerSourceRanges")
	switch from, to := factsOf(was), factsOf(is); {
	case from != nil && to == nil:
		a.say(statement{Exposure, grave, "admits", "any address, and not only " + a.list(was.texts())}, p, is.path)
	case from == nil && to != nil:
		a.say(statement{Exposure, minor, "admits", "only " + a.list(is.texts())}, p, is.path)
	default:
		a.compareFacts(p, from, to, grave, "admits", "no longer admits", "source range")
	}
}

// guardWords are in the annotations by which controllers limit who reaches a load balancer or an Ingress.
var guardWords = []string{
	"internal", "scheme", "load-balancer-type", "source-range", "inbound-cidrs", "/auth-", "ssl-redirect", "middlewares",
}

// guards reports such annotations if they change. Only their controller knows which way.
func (a *analysis) guards(p *pair) {
	was, is := p.at("metadata", "annotations")
	var changed []fact
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(was.fields())), slices.Sorted(maps.Keys(is.fields()))) {
		guards := slices.ContainsFunc(guardWords, func(word string) bool { return strings.Contains(key, word) })
		if guards && was.at(key).text() != is.at(key).text() {
			changed = append(changed, fact{key, is.at(key).path})
		}
	}
	if changed = beyond(changed, nil); changed != nil {
		what := "who is let in, by " + a.counted("annotation", changed)
		a.say(statement{Exposure, gain, "changes", what}, p, changed[0].path)
	}
}

// serviceTargets reports a Service that stays, and leads to other pods or ports.
func (a *analysis) serviceTargets(p *pair) {
	var behind [2][]*pair
	for _, s := range sides {
		if by := selectorOfLabels(p.on[s].at("spec", "selector")); by != nil {
			var known bool
			if behind[s], known = a.selected(s, p.on[s].namespace, by); !known {
				if p.differs("spec") {
					a.tooLarge(Exposure, p)
				}
				return
			}
		}
	}
	path := diff.Fields("spec", "selector")
	if added := reselected(behind[after], behind[before]); added != nil {
		a.say(statement{Exposure, gain, "now leads", "to " + a.naming(added, false)}, p, path)
	}
	if gone := reselected(behind[before], behind[after]); gone != nil {
		a.say(statement{Exposure, notable, "no longer leads", "to " + a.naming(gone, true)}, p, path)
	}

	former := map[string]node{}
	for _, port := range p.on[before].at("spec", "ports").items() {
		former[portName(port.at("port"), port.at("protocol"))] = port
	}
	for _, port := range p.on[after].at("spec", "ports").items() {
		name := portName(port.at("port"), port.at("protocol"))
		old, stays := former[name]
		if !stays {
			continue
		}
		was, is := a.targetPort(old, before, behind[before]), a.targetPort(port, after, behind[after])
		if was != is && was > 0 && is > 0 {
			words := "port " + name + " to the pods' port " + a.number(is) + ", and no longer to " + a.number(was)
			a.say(statement{Exposure, gain, "leads", words}, p, port.path)
		}
		// The server draws one where none is asked for, so only a change of number tells.
		from, to := old.at("nodePort").number(0), port.at("nodePort").number(0)
		if from != to && from > 0 && to > 0 {
			a.say(statement{Exposure, gain, "moves", "from node port " + a.number(from) + " to " + a.number(to)}, p, port.path)
		}
	}
}

// targetPort returns the number that a Service's port leads to, or 0 for a name that no workload declares.
func (a *analysis) targetPort(port node, s side, behind []*pair) int {
	target := port.at("targetPort").or(port.at("port"))
	if number := target.number(0); number > 0 || len(behind) == 0 {
		return number
	}
	return a.pods[s].ports[behind[0]][target.text()]
}
