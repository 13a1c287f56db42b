package impact

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// privileges reports what the pods of each workload may do afterwards and not before, and the reverse.
func (a *analysis) privileges() {
	accounts := [2]map[string]node{{}, {}}
	for _, p := range a.pairs {
		for _, s := range sides {
			if v := p.on[s]; v.exists() && p.Is("", "ServiceAccount") {
				accounts[s][qualified(v.namespace, v.name)] = v.node
			}
		}
	}
	for _, p := range a.pairs {
		spec := p.podSpec(after)
		if !spec.exists() && (!p.updated() || !p.podSpec(before).exists()) {
			continue
		}
		var held [2][]holding
		for _, s := range sides {
			held[s] = a.holdings(p, s, accounts[s][p.account(s)])
		}
		a.reportPowers(p, after, held)
		if p.updated() {
			a.reportPowers(p, before, held)
		}
		a.checkAccount(p, accounts)
	}
	for _, namespace := range a.members("", "Namespace") {
		a.checkPodSecurity(namespace)
	}
	for _, volume := range a.members("", "PersistentVolume") {
		if was, is := volume.at("spec", "hostPath", "path"); is.exists() && is.text() != was.text() {
			a.say(statement{Privileges, grave, "offers", "host path " + a.quote(is.text())}, volume, is.path)
		}
	}
}

// podSpec also returns the spec of an operator's resource that borrows a pod's fields, as a Prometheus does.
func (p *pair) podSpec(s side) node {
	if template := p.template(s); template.exists() {
		return template.at("spec")
	}
	borrows := func(spec node) bool {
		return slices.ContainsFunc([]string{"securityContext", "hostNetwork", "hostPID", "containers", "volumes"},
			func(field string) bool { return spec.fields()[field] != nil })
	}
	if was, is := p.at("spec"); strings.Contains(p.Group(), ".") && (borrows(was) || borrows(is)) {
		return p.on[s].at("spec")
	}
	return node{}
}

func (p *pair) account(s side) string {
	spec := p.podSpec(s)
	name := cmp.Or(spec.at("serviceAccountName").text(), spec.at("serviceAccount").text(), "default")
	return qualified(p.on[s].namespace, name)
}

// A holding is the powers of one container, or with no name those of the pod.
type holding struct {
	container string
	powers    powers
}

func (a *analysis) holdings(p *pair, s side, account node) []holding {
	spec := p.podSpec(s)
	if !spec.exists() {
		return nil
	}
	pod := a.podPowers(spec, account)
	hostPaths := map[string]node{}
	for _, volume := range spec.at("volumes").items() {
		if volume.at("hostPath").exists() {
			hostPaths[volume.at("name").text()] = volume
		}
	}
	if !p.template(s).exists() { // The operator adds containers, which may mount any volume.
		pod = append(pod, a.containerPowers(node{path: spec.path}, spec, nil)...)
		for _, name := range slices.Sorted(maps.Keys(hostPaths)) {
			pod = append(pod, a.hostPath(hostPaths[name], node{})...)
		}
	}
	all := []holding{{powers: pod}}
	for i, container := range containersOf(spec) {
		name := cmp.Or(container.at("name").text(), strconv.Itoa(i))
		own := a.containerPowers(container, spec, hostPaths)
		appArmor := p.template(s).at("metadata", "annotations", "container.apparmor.security.beta.kubernetes.io/"+name)
		own.explicit(appArmor.text() == "unconfined", noAppArmor, appArmor)
		all = append(all, holding{name, own})
	}
	return all
}

// reportPowers tells of the powers that a workload has on one side alone.
func (a *analysis) reportPowers(p *pair, s side, held [2][]holding) {
	here, there := map[string]bool{}, map[string]map[string]bool{}
	for _, h := range held[s] {
		here[h.container] = true
	}
	// A container without a namesake is set against all such of the other side, so a new name is no change.
	unmatched := map[string]bool{}
	for _, h := range held[1-s] {
		if there[h.container] = h.powers.set(); !here[h.container] || s == before {
			maps.Copy(unmatched, there[h.container])
		}
	}
	var changed powers
	var containers []string
	for _, h := range held[s] {
		others, matched := there[h.container]
		if !matched {
			others = unmatched
		}
		rest := slices.DeleteFunc(h.powers.beyond(others), func(one power) bool {
			narrowed := s == after && slices.ContainsFunc(one.narrows, func(wider string) bool { return others[wider] })
			return narrowed || a.commonplace(p, one)
		})
		if len(rest) > 0 {
			changed, containers = append(changed, rest...), append(containers, h.container)
		}
	}
	if changed = changed.beyond(nil); len(changed) == 0 {
		return
	}
	c := statement{Privileges, minor, "may no longer", changed.String()}
	if s == after {
		c.weight, c.verb = gain, "may now"
		if slices.ContainsFunc(changed, func(one power) bool { return !one.byDefault }) {
			c.weight = grave
		}
	}
	if containers[0] != "" && len(containers) < len(held[s])-1 {
		c.rest += " (" + plural("container", len(containers)) + " " + strings.Join(containers, ", ") + ")"
	}
	a.say(c, p, changed[0].path)
}

// commonplace reports whether a power of a new workload is left out. An operator's defaults are not known.
func (a *analysis) commonplace(p *pair, one power) bool {
	usual := one.text == hostUsers || a.Install && one.text != mayBeRoot
	return one.byDefault && p.created() && (usual || !p.template(after).exists())
}

// checkAccount reports pods that come by the rights of another ServiceAccount.
func (a *analysis) checkAccount(p *pair, accounts [2]map[string]node) {
	was, is := p.account(before), p.account(after)
	c, path := statement{Rights, gain, "runs", "as ServiceAccount " + is}, p.podSpec(after).at("serviceAccountName").path
	switch owned := accounts[after][is].exists(); {
	case p.updated() && was != is:
		c.rest += ", and no longer as " + was
	case p.created() && !owned && is != qualified(p.on[after].namespace, "default"):
		c.rest += ", which is not the release's"
	case p.created() && accounts[before][is].exists(): // A new account's rights have their own lines.
	default:
		return
	}
	a.say(c, p, path)
}

// checkPodSecurity reports a change to the level that a namespace enforces.
func (a *analysis) checkPodSecurity(namespace *pair) {
	was, is := namespace.at("metadata", "labels", "pod-security.kubernetes.io/enforce")
	strictness := func(level node) int { return slices.Index([]string{"baseline", "restricted"}, level.text()) }
	if namespace.After == nil || was.text() == is.text() {
		return
	}
	c := statement{Privileges, minor, "enforces", "Pod Security level " + a.quote(cmp.Or(is.text(), "none"))}
	if strictness(is) < strictness(was) || is.text() == "privileged" {
		c.weight = grave
	}
	if was.exists() {
		c.rest += " in place of " + a.quote(was.text())
	}
	a.say(c, namespace, is.path)
}
