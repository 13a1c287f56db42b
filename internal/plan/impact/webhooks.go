package impact

import (
	"cmp"
	"slices"
	"strings"
)

// webhooks reports the requests that admission webhooks come to see, or see no longer.
func (a *analysis) webhooks() {
	const suffix = "WebhookConfiguration"
	for _, p := range a.ofKinds("admissionregistration.k8s.io", "Mutating"+suffix, "Validating"+suffix) {
		if !p.differs("webhooks") {
			continue
		}
		who := subject{strings.TrimSuffix(p.Kind, suffix) + " webhook", p.latest().name}
		if p.deleted() {
			a.sayOf(who, statement{Exposure, notable, "goes", "away"}, p, nil)
			continue
		}
		a.compareWebhooks(p, who)
	}
}

func (a *analysis) compareWebhooks(p *pair, who subject) {
	was, is := p.at("webhooks")
	former, seen := map[string]node{}, [2]grants{{}, {}}
	for s, list := range [2]node{was, is} {
		for _, hook := range list.items() {
			if !a.intercepted(seen[s], hook, p) {
				a.tooLarge(Exposure, p)
				return
			}
		}
	}
	added, gone := seen[after].beyond(seen[before]), seen[before].beyond(seen[after])
	seesMore := added != nil
	for _, scope := range []string{"Namespaced", "Cluster"} {
		var widened, narrowed []grant
		if widened, added = splitByScope(added, seen[before], scope); widened != nil {
			words := "no longer limited to scope " + scope + " for " + a.spell(widened)
			a.sayOf(who, statement{Exposure, grave, "is", words}, p, is.path)
		}
		if narrowed, gone = splitByScope(gone, seen[after], scope); narrowed != nil {
			words := "now limited to scope " + scope + " for " + a.resourcesOf(narrowed)
			a.sayOf(who, statement{Exposure, minor, "is", words}, p, is.path)
		}
	}
	spell := a.spell
	if a.Install && !slices.ContainsFunc(added, grant.dangerous) {
		spell = a.resourcesOf
	}
	if added != nil {
		a.sayOf(who, statement{Exposure, grave, "now intercepts", spell(added)}, p, is.path)
	}
	if gone != nil {
		a.sayOf(who, statement{Exposure, minor, "no longer intercepts", a.resourcesOf(gone)}, p, is.path)
	}
	for _, hook := range was.items() {
		former[hook.at("name").text()] = hook
	}
	for _, hook := range is.items() {
		name := hook.at("name").text()
		if old, stays := former[name]; stays {
			a.compareWebhook(p, subject{who.kind, name}, old, hook)
		} else if p.updated() && !seesMore { // It may see the same requests in more namespaces.
			a.sayOf(who, statement{Exposure, gain, "gains", "the entry " + a.quote(name)}, p, hook.path)
		}
	}
}

// splitByScope returns the grants that others allow in just one scope, and the rest.
func splitByScope(all []grant, others grants, scope string) (scoped, rest []grant) {
	for _, g := range all {
		inScope := g
		inScope.name = strings.ToLower(scope)
		if g.name == "" && slices.ContainsFunc(inScope.wider(), func(w grant) bool { return others[w] != nil }) {
			scoped = append(scoped, g)
		} else {
			rest = append(rest, g)
		}
	}
	return scoped, rest
}

// resourcesOf names what some grants are on, and only counts them if they are many.
func (a *analysis) resourcesOf(all []grant) string {
	if text := a.spell(all); len(text) <= short {
		return text
	}
	return "requests for " + a.someResources(all)
}

// intercepted adds a webhook's rules, which have the form of a role's.
func (a *analysis) intercepted(to grants, hook node, p *pair) (affordable bool) {
	for _, item := range hook.at("rules").items() {
		r := rule{groups: item.at("apiGroups").texts(), resources: item.at("resources").texts(), admission: true}
		for _, operation := range item.at("operations").texts() {
			r.verbs = append(r.verbs, strings.ToLower(operation))
		}
		if scope := item.at("scope").text(); scope != "" && scope != "*" {
			r.names = []string{strings.ToLower(scope)}
		}
		if !a.expand(to, r, p) {
			return false
		}
	}
	return true
}

func (a *analysis) compareWebhook(p *pair, who subject, was, is node) {
	from, to := conditions(was), conditions(is)
	if gone := beyond(from, to); gone != nil {
		a.sayOf(who, statement{Exposure, gain, "is", "no longer limited to " + a.list(textsOf(gone))}, p, gone[0].path)
	}
	if added := beyond(to, from); added != nil {
		a.sayOf(who, statement{Exposure, minor, "is", "now limited to " + a.list(textsOf(added))}, p, added[0].path)
	}
	ignores := func(hook node) bool { return hook.at("failurePolicy").text() == "Ignore" }
	switch path := is.at("failurePolicy").path; {
	case ignores(was) && !ignores(is):
		a.sayOf(who, statement{Exposure, gain, "now blocks", "requests when down (failurePolicy: Fail)"}, p, path)
	case ignores(is) && !ignores(was):
		a.sayOf(who, statement{Exposure, gain, "now lets", "requests pass when down (failurePolicy: Ignore)"}, p, path)
	}
	config := is.at("clientConfig")
	if endpoint := endpointOf(config, p.on[after]); endpoint != endpointOf(was.at("clientConfig"), p.on[before]) {
		a.sayOf(who, statement{Exposure, gain, "now sends", "requests to " + a.quote(endpoint)}, p, config.path)
	}
}

// conditions returns all that must hold for a webhook to be called, besides its rules.
func conditions(hook node) (facts []fact) {
	for _, of := range []string{"namespace", "object"} {
		field := hook.at(of + "Selector")
		for _, r := range selectorOf(field) {
			facts = append(facts, fact{of + "s with " + r.String(), field.path})
		}
	}
	var versions []string
	for _, item := range hook.at("rules").items() {
		versions = append(versions, item.at("apiVersions").texts()...)
	}
	if slices.Sort(versions); len(versions) > 0 && !slices.Contains(versions, "*") {
		facts = append(facts, fact{"API version " + strings.Join(slices.Compact(versions), "/"), hook.at("rules").path})
	}
	for _, condition := range hook.at("matchConditions").items() {
		facts = append(facts, fact{"requests where " + condition.at("expression").text(), condition.path})
	}
	return facts
}

func endpointOf(config node, in version) string {
	if service := config.at("service"); service.exists() {
		return "Service " + qualified(in.local(service.at("namespace").text()), service.at("name").text())
	}
	return cmp.Or(config.at("url").text(), "the API server")
}

// apiServices reports the APIs that the API server hands to a Service.
func (a *analysis) apiServices() {
	for _, p := range a.ofKinds("apiregistration.k8s.io", "APIService") {
		was, is := p.at("spec")
		endpoint, unverified := endpointOf(is, p.on[after]), is.at("insecureSkipTLSVerify").isTrue()
		weaker := unverified && !was.at("insecureSkipTLSVerify").isTrue()
		switch {
		case p.deleted():
			a.say(statement{Exposure, notable, "goes", "away"}, p, nil)
		case p.created(), weaker, endpoint != endpointOf(was, p.on[before]):
			words := "requests to " + a.quote(endpoint)
			if unverified {
				words += ", without verifying TLS"
			}
			a.say(statement{Exposure, grave, "now sends", words}, p, is.path)
		}
	}
}
