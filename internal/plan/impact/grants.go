package impact

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A grant is one verb on one resource, or on one URL. Any part may be a wildcard.
type grant struct {
	verb, group, resource string
	// name is empty for every object. For a webhook it is the scope.
	name string
	url  string
	// admission marks a webhook's, in which a bare * leaves out subresources.
	admission bool
}

// grants is what some rules allow, however they are ordered or split. Each leads to the object it is from.
type grants map[grant]*pair

// A rule is the lists whose product it grants.
type rule struct {
	verbs, groups, resources, names, urls []string
	admission                             bool
}

// expand adds the grants of a rule, unless that would cost too much.
func (a *analysis) expand(to grants, r rule, from *pair) (affordable bool) {
	if len(r.names) == 0 {
		r.names = []string{""}
	}
	if !a.afford(len(r.verbs), len(r.groups), len(r.resources), len(r.names)) || !a.afford(len(r.verbs), len(r.urls)) {
		return false
	}
	for _, verb := range r.verbs {
		for _, url := range r.urls {
			to[grant{verb: verb, url: url}] = from
		}
		if len(r.resources) == 0 {
			continue
		}
		for _, group := range r.groups {
			for _, resource := range r.resources {
				for _, name := range r.names {
					to[grant{verb: verb, group: group, resource: resource, name: name, admission: r.admission}] = from
				}
			}
		}
	}
	return true
}

// wider returns the grants that allow all that g does, g among them.
func (g grant) wider() []grant {
	var all []grant
	resources := []string{g.resource}
	parent, sub, isSub := strings.Cut(g.resource, "/")
	if isSub {
		resources = append(resources, "*/"+sub)
	}
	if !isSub || !g.admission {
		resources = append(resources, "*")
	}
	if g.admission {
		resources = append(resources, "*/*")
	}
	if g.admission && isSub {
		resources = append(resources, parent+"/*")
	}
	for _, verb := range []string{g.verb, "*"} {
		if g.url != "" {
			all = append(all, grant{verb: verb, url: g.url})
			const longestPrefix = 128
			for end := range min(len(strings.TrimRight(g.url, "*")), longestPrefix) + 1 {
				all = append(all, grant{verb: verb, url: g.url[:end] + "*"})
			}
			continue
		}
		for _, group := range []string{g.group, "*"} {
			for _, resource := range resources {
				for _, name := range []string{g.name, ""} {
					all = append(all, grant{verb, group, resource, name, "", g.admission})
				}
			}
		}
	}
	return all
}

// beyond returns the grants that none of the others allow, in order, less those that a wider one of them implies.
func (s grants) beyond(others ...grants) []grant {
	var rest []grant
	for g := range s {
		has := func(g grant) bool {
			return slices.ContainsFunc(others, func(other grants) bool { return other[g] != nil })
		}
		if !has(g) && !slices.ContainsFunc(g.wider(), func(w grant) bool { return has(w) || w != g && s[w] != nil }) {
			rest = append(rest, g)
		}
	}
	slices.SortFunc(rest, func(x, y grant) int {
		return cmp.Or(cmp.Compare(x.url, y.url), cmp.Compare(x.group, y.group), cmp.Compare(x.resource, y.resource),
			cmp.Compare(x.name, y.name), verbOrder(x.verb)-verbOrder(y.verb), cmp.Compare(x.verb, y.verb))
	})
	return rest
}

var usualVerbs = []string{"get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"}

func verbOrder(verb string) int { return slices.Index(usualVerbs, verb) }

// dangerous reports whether a grant is a wildcard, or a known way to other credentials.
func (g grant) dangerous() bool {
	return strings.Contains(g.verb+g.group+g.resource+g.url, "*") ||
		slices.Contains([]string{"escalate", "bind", "impersonate"}, g.verb) ||
		g.group == "" && slices.Contains([]string{
			"secrets", "serviceaccounts/token", "nodes/proxy",
			"pods/exec", "pods/attach", "pods/portforward", "pods/ephemeralcontainers",
		}, g.resource)
}

// A target is what a grant is on, with all of the verbs on it.
type target struct {
	grant
	verbs string
}

// targetsOf takes grants in order.
func targetsOf(all []grant) []target {
	var targets []target
	for _, same := range groupBy(all, func(g grant) grant { g.verb = ""; return g }) {
		var verbs []string
		for _, g := range same {
			verbs = append(verbs, g.verb)
		}
		targets = append(targets, target{same[0], strings.Join(verbs, "/")})
	}
	return targets
}

// spell writes grants as in "get/list on pods, {jobs,cronjobs}.batch; create on events".
func (a *analysis) spell(all []grant) string {
	var clauses []string
	for _, same := range groupBy(targetsOf(all), func(t target) string { return t.verbs }) {
		verbs := same[0].verbs
		if verbs == "*" {
			verbs = "all verbs (*)"
		}
		clauses = append(clauses, a.quote(verbs)+" on "+a.spellTargets(same))
	}
	return strings.Join(clauses, "; ")
}

// short is the length up to which grants are spelled out, where they need not be.
const short = 80

// sketch is spell if that is short, and otherwise only tells reading from writing.
func (a *analysis) sketch(all []grant) string {
	if text := a.spell(all); len(text) <= short {
		return text
	}
	var reads, writes []grant
	for _, same := range groupBy(all, func(g grant) string { return g.url + g.resource }) {
		if slices.ContainsFunc(same, func(g grant) bool { return !slices.Contains(usualVerbs[:3], g.verb) }) {
			writes = append(writes, same[0])
		} else {
			reads = append(reads, same[0])
		}
	}
	var clauses []string
	if writes != nil {
		clauses = append(clauses, "writing "+a.someResources(writes))
	}
	if reads != nil {
		clauses = append(clauses, "reading "+a.someResources(reads))
	}
	return strings.Join(clauses, "; ")
}

// telling are the resources to name first: who writes them can run code, or change who may.
var telling = strings.Fields("clusterrolebindings clusterroles rolebindings roles mutatingwebhookconfigurations " +
	"validatingwebhookconfigurations customresourcedefinitions pods deployments daemonsets statefulsets jobs")

// someResources names a few resources, and counts the rest.
func (a *analysis) someResources(all []grant) string {
	var first, rest []string
	for _, g := range all {
		if slices.Contains(telling, g.resource) {
			first = append(first, g.resource)
		} else {
			rest = append(rest, g.url+g.resource)
		}
	}
	const few = 2
	names := unique(append(first, rest...))
	if len(names) > few+1 {
		return fmt.Sprintf("%s and %d more", a.list(names[:few]), len(names)-few)
	}
	return a.list(names)
}

func (a *analysis) spellTargets(targets []target) string {
	var parts []string
	for _, inGroup := range groupBy(targets, func(t target) string { return t.group }) {
		var resources []string
		for _, same := range groupBy(inGroup, func(t target) string { return t.url + t.resource }) {
			resource := a.quote(same[0].resource)
			if same[0].url != "" {
				resource = "URL " + a.quote(same[0].url)
			}
			if same[0].name != "" {
				var names []string
				for _, t := range same {
					names = append(names, t.name)
				}
				resource += "[" + a.list(names) + "]"
			}
			resources = append(resources, resource)
		}
		switch group := a.quote(inGroup[0].group); {
		case group == "*" && resources[0] == "*" && len(resources) == 1:
			parts = append(parts, "everything (*.*)")
		case group == "":
			if resources[0] == "*" {
				resources[0] = "all core resources (*)"
			}
			parts = append(parts, resources...)
		case len(resources) == 1: // As kubectl takes it: deployments.apps/scale.
			end := strings.IndexAny(resources[0]+"/", "/[")
			parts = append(parts, resources[0][:end]+"."+group+resources[0][end:])
		default:
			parts = append(parts, "{"+strings.Join(resources, ",")+"}."+group)
		}
	}
	return strings.Join(parts, ", ")
}
