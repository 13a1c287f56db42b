package impact

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// rights reports what each subject may do afterwards and not before, and the reverse.
func (a *analysis) rights() {
	c := rightsCheck{analysis: a, rbac: a.readRBAC(), changed: map[*pair]bool{}}
	for _, s := range sides {
		c.held[s] = map[holder]grants{}
		for _, roles := range c.rbac[s].roles {
			for _, role := range roles {
				c.changed[role] = role.differs("rules") || role.differs("aggregationRule") || !role.updated()
			}
		}
	}
	for _, h := range unique(slices.Concat(c.rbac[after].holders, c.rbac[before].holders)) {
		c.compare(h)
	}
	for _, role := range a.members(rbacGroup, "ClusterRole") {
		a.aggregation(role)
	}
}

type rightsCheck struct {
	*analysis
	rbac    [2]*rbac
	changed map[*pair]bool
	held    [2]map[holder]grants
}

// grantsOf returns what the release's roles give a holder, or nil if that is too much to work out.
func (c *rightsCheck) grantsOf(h holder, s side) grants {
	if held, known := c.held[s][h]; known {
		return held
	}
	c.held[s][h] = nil
	held := grants{}
	for _, b := range c.rbac[s].bindings[h] {
		for _, role := range c.rbac[s].roles[b.role] {
			if role.on[s].at("aggregationRule").exists() { // A controller writes its rules.
				continue
			}
			rules := role.on[s].at("rules")
			if list, _ := rules.value.([]any); !c.afford(len(list)) {
				return nil
			}
			for _, item := range rules.items() {
				r := rule{
					verbs: item.at("verbs").texts(), groups: item.at("apiGroups").texts(),
					resources: item.at("resources").texts(), names: item.at("resourceNames").texts(),
				}
				if h.scope == everywhere || h.scope == unscoped { // URLs are in no namespace.
					r.urls = item.at("nonResourceURLs").texts()
				}
				if !c.expand(held, r, role) {
					return nil
				}
			}
		}
	}
	c.held[s][h] = held
	return held
}

// only returns a holder's bindings to the roles that it has on one side alone.
func (c *rightsCheck) only(h holder, s side) map[roleKey]*pair {
	found := map[roleKey]*pair{}
	for _, b := range c.rbac[s].bindings[h] {
		found[b.role] = b.by
	}
	for _, b := range c.rbac[1-s].bindings[h] {
		delete(found, b.role)
	}
	return found
}

func (c *rightsCheck) compare(h holder) {
	only := [2]map[roleKey]*pair{c.only(h, before), c.only(h, after)}
	var cause *pair
	for _, s := range []side{after, before} {
		for _, b := range c.rbac[s].bindings[h] {
			roles := c.rbac[s].roles[b.role]
			if i := slices.IndexFunc(roles, func(p *pair) bool { return c.changed[p] }); i >= 0 {
				cause = roles[i]
			} else if only[s][b.role] != nil {
				cause = b.by
			}
			if only[s][b.role] != nil && (roles == nil || roles[0].on[s].at("aggregationRule").exists()) {
				c.opaqueBinding(h, b, s)
			}
		}
	}
	if cause == nil {
		return
	}
	for _, s := range []side{after, before} {
		held := c.grantsOf(h, s)
		others := []grants{c.grantsOf(h, 1-s)}
		if held == nil || others[0] == nil {
			c.tooLarge(Rights, cause)
			return
		}
		if h.scope != unscoped { // What it may do everywhere, or for good, it may do here.
			for _, wider := range []holder{{h.subject, everywhere, h.hook}, {h.subject, h.scope, false}} {
				others = append(others, c.grantsOf(wider, 1-s))
			}
		}
		if s == after && h.scope != unscoped && h.scope != everywhere { // That has its own line.
			others = append(others, c.grantsOf(holder{h.subject, everywhere, h.hook}, after))
		}
		c.report(h, s, held, held.beyond(others...), only[s])
	}
}

// opaqueBinding reports a binding that comes or goes, to a role whose rules are not the release's.
func (c *rightsCheck) opaqueBinding(h holder, b binding, s side) {
	if h.subject == b.by.subject() {
		return // It only stands for its holders.
	}
	role := b.role.kind + " " + b.role.name + " " + c.scope(h)
	if s == after {
		c.sayOf(h.subject, statement{Rights, grave, "is", "newly bound to " + role}, b.by, nil)
	} else {
		c.sayOf(h.subject, statement{Rights, minor, "is", "no longer bound to " + role}, b.by, nil)
	}
}

// report tells of the grants that a holder has on one side alone.
func (c *rightsCheck) report(h holder, s side, held grants, changed []grant, bindings map[roleKey]*pair) {
	// binder returns the binding that comes or goes with a grant, if its role does not simply change.
	binder := func(g grant) *pair {
		role := held[g]
		return bindings[keyOfRole(role.Kind, role.on[s], role.on[s].name)]
	}
	say := func(w weight, verb string, all []grant, spell func([]grant) string) {
		if len(all) == 0 {
			return
		}
		how, cause, path := c.scope(h), held[all[0]], diff.Fields("rules")
		if by := binder(all[0]); by != nil {
			cause, path = by, nil
		}
		if s == after && !c.Install && h.scope != unscoped &&
			!slices.ContainsFunc(all, func(g grant) bool { return binder(g) == nil }) {
			how += ", by a new binding"
		}
		c.sayOf(h.subject, statement{Rights, w, verb, how + ": " + spell(all)}, cause, path)
	}
	if s == before {
		// No cluster has served that group since 1.22, and charts are still shedding it.
		changed = slices.DeleteFunc(changed, func(g grant) bool { return g.group == "extensions" })
		say(minor, "loses", changed, func(lost []grant) string { return c.sketch(lost) + c.keptByName(h, lost) })
		return
	}
	var dangerous, newlyBound, others []grant
	for _, g := range changed {
		switch {
		case g.dangerous():
			dangerous = append(dangerous, g)
		case binder(g) != nil && !c.Install:
			newlyBound = append(newlyBound, g)
		default:
			others = append(others, g)
		}
	}
	say(grave, "gains", dangerous, c.spell)
	say(grave, "gains", newlyBound, c.spell)
	if c.Install {
		say(gain, "gains", others, c.sketch)
	} else {
		say(gain, "gains", others, c.spell)
	}
}

// keptByName qualifies a loss, if it only narrows a grant to some names.
func (c *rightsCheck) keptByName(h holder, lost []grant) string {
	unnamed := map[grant]bool{}
	for g := range c.grantsOf(h, after) {
		g.name = ""
		unnamed[g] = true
	}
	if slices.ContainsFunc(lost, func(g grant) bool { return unnamed[g] }) {
		return ", except for some by name"
	}
	return ""
}

func (c *rightsCheck) scope(h holder) string {
	var words string
	switch h.scope {
	case unscoped:
		return ""
	case everywhere:
		words = "cluster-wide"
	case "":
		words = "in namespace " + c.Namespace
	default:
		words = "in namespace " + h.scope
	}
	if h.hook {
		words += ", for hooks"
	}
	return words
}

// aggregation reports the other roles whose rules a ClusterRole takes in.
func (a *analysis) aggregation(role *pair) {
	var selectors [2][]fact
	for _, s := range sides {
		list := role.on[s].at("aggregationRule", "clusterRoleSelectors")
		for _, item := range list.items() {
			selectors[s] = append(selectors[s], fact{selectorOf(item).String(), list.path})
		}
	}
	const what = "the rights of ClusterRoles with "
	if added := beyond(selectors[after], selectors[before]); added != nil {
		a.say(statement{Rights, grave, "gains", what + a.list(textsOf(added))}, role, added[0].path)
	}
	if gone := beyond(selectors[before], selectors[after]); gone != nil {
		a.say(statement{Rights, minor, "loses", what + a.list(textsOf(gone))}, role, gone[0].path)
	}
}
