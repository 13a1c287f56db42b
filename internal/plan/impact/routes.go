package impact

import (
	"cmp"
	"slices"
	"strings"
)

const gatewayGroup = "gateway.networking.k8s.io"

// A route is a host and path, or a listener, with what is behind it.
type route struct {
	fact
	// plain says that it is served without TLS, as far as the object decides that.
	plain   bool
	backend string
}

// routes reports what Ingresses and the Gateway API let in.
func (a *analysis) routes() {
	for _, p := range a.ofKinds("networking.k8s.io", "Ingress") {
		a.compareRoutes(p, a.ingressRoutes)
		if p.updated() {
			a.guards(p)
			a.ingressClass(p)
		}
	}
	for _, p := range a.ofKinds(gatewayGroup, "Gateway", "ListenerSet") {
		a.compareRoutes(p, a.listeners)
		a.compareFacts(p, addresses(p.on[before]), addresses(p.on[after]), grave,
			"answers", "no longer answers", "on external address")
		a.compareFacts(p, admitted(p.on[before]), admitted(p.on[after]), gain,
			"takes", "no longer takes", "routes from other namespaces on listener")
	}
	for _, p := range a.ofKinds(gatewayGroup, "HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute") {
		a.compareRoutes(p, a.gatewayRoutes)
		if p.updated() {
			a.compareFacts(p, parents(p.on[before]), parents(p.on[after]), gain, "joins", "leaves", "Gateway")
		}
	}
}

// compareRoutes takes a function that reads the routes of one side, unless they are too many.
func (a *analysis) compareRoutes(p *pair, read func(version) ([]route, bool)) {
	if !p.differs("spec") {
		return
	}
	was, wasKnown := read(p.on[before])
	is, isKnown := read(p.on[after])
	if !wasKnown || !isKnown {
		a.tooLarge(Exposure, p)
		return
	}
	former, backends, stay := map[string]route{}, map[[2]string]bool{}, map[string]bool{}
	for _, r := range was {
		former[r.text], backends[[2]string{r.text, r.backend}] = r, true
	}
	type finding struct {
		statement
		fact
	}
	var found []finding
	add := func(w weight, verb, tail string, r route) {
		found = append(found, finding{statement{Exposure, w, verb, tail}, r.fact})
	}
	for _, r := range is {
		old, existed := former[r.text]
		stay[r.text] = true
		switch {
		case !existed && r.plain:
			add(grave, "now serves", ", without TLS", r)
		case !existed:
			add(grave, "now serves", "", r)
		case r.plain && !old.plain:
			add(grave, "loses TLS for", "", r)
		case old.plain && !r.plain:
			add(minor, "gains TLS for", "", r)
		}
		if existed && !backends[[2]string{r.text, r.backend}] {
			add(gain, "now leads", " to "+a.quote(cmp.Or(r.backend, "no Service")), r)
		}
	}
	for _, r := range was {
		if !stay[r.text] {
			add(notable, "no longer serves", "", r)
		}
	}
	for _, same := range groupBy(found, func(f finding) statement { return f.statement }) {
		var texts []string
		among := map[string]bool{}
		for _, f := range same {
			texts, among[f.text] = append(texts, f.text), true
		}
		texts = slices.DeleteFunc(texts, func(text string) bool { // A whole host says it all.
			host, _, hasPath := strings.Cut(text, "/")
			return hasPath && among[host]
		})
		c := same[0].statement
		c.rest = a.list(unique(texts)) + c.rest
		a.say(c, p, same[0].path)
	}
}

func address(host, path string) string {
	if path = strings.TrimSuffix(path, "/"); host == "" && path != "" {
		return path + " on any host"
	}
	return cmp.Or(host, "any host") + path
}

func (a *analysis) ingressRoutes(v version) (routes []route, known bool) {
	secured := map[string]bool{}
	for _, tls := range v.at("spec", "tls").items() {
		hosts := tls.at("hosts").texts()
		secured[""] = secured[""] || len(hosts) == 0
		for _, host := range hosts {
			secured[host] = true
		}
	}
	add := func(host, path string, at, backend node) {
		_, domain, _ := strings.Cut(host, ".")
		service := backend.at("service")
		routes = append(routes, route{
			fact:    fact{address(host, path), at.path},
			plain:   !secured[host] && !secured["*."+domain] && !secured[""],
			backend: backendName(service.at("name"), service.at("port", "number").or(service.at("port", "name"))),
		})
	}
	if fallback := v.at("spec", "defaultBackend"); fallback.exists() {
		add("", "", fallback, fallback)
	}
	for _, item := range v.at("spec", "rules").items() {
		paths := item.at("http", "paths").items()
		if len(paths) == 0 {
			add(item.at("host").text(), "", item, v.at("spec", "defaultBackend"))
		}
		for _, path := range paths {
			add(item.at("host").text(), matched(path.at("path"), path.at("pathType")), item, path.at("backend"))
		}
	}
	return routes, true
}

// matched spells a path, which stands for all below it unless it is marked.
func matched(path, kind node) string {
	if kind.text() == "Exact" {
		return path.text() + " (exact)"
	}
	return path.text()
}

func backendName(service, port node) string {
	return strings.TrimSuffix(service.text()+":"+port.text(), ":")
}

func (a *analysis) ingressClass(p *pair) {
	class := func(v version) node {
		return v.at("spec", "ingressClassName").or(v.at("metadata", "annotations", "kubernetes.io/ingress.class"))
	}
	if was, is := class(p.on[before]), class(p.on[after]); was.text() != is.text() {
		name := func(class node) string { return a.quote(cmp.Or(class.text(), "(default)")) }
		a.say(statement{Exposure, gain, "moves", "from class " + name(was) + " to " + name(is)}, p, is.path)
	}
}

func (a *analysis) listeners(v version) (routes []route, known bool) {
	for _, listener := range v.at("spec", "listeners").items() {
		protocol := listener.at("protocol").text()
		name := address(listener.at("hostname").text(), "") + " on port " + listener.at("port").text()
		routes = append(routes, route{fact: fact{name, listener.path}, plain: protocol != "HTTPS" && protocol != "TLS"})
	}
	return routes, true
}

func addresses(gateway version) (facts []fact) {
	for _, item := range gateway.at("spec", "addresses").items() {
		facts = append(facts, fact{item.at("value").text(), item.path})
	}
	return facts
}

// admitted returns the listeners that routes of other namespaces may join.
func admitted(gateway version) (facts []fact) {
	for _, listener := range gateway.at("spec", "listeners").items() {
		name, from := listener.at("name").text(), listener.at("allowedRoutes", "namespaces")
		switch from.at("from").text() {
		case "All":
			facts = append(facts, fact{name + " (all)", from.path})
		case "Selector":
			facts = append(facts, fact{name + " (" + selectorOf(from.at("selector")).String() + ")", from.path})
		}
	}
	return facts
}

func parents(v version) (facts []fact) {
	for _, parent := range v.at("spec", "parentRefs").items() {
		name := qualified(v.local(parent.at("namespace").text()), parent.at("name").text())
		section := parent.at("sectionName").or(parent.at("port"))
		facts = append(facts, fact{backendName(node{value: name}, section), parent.path})
	}
	return facts
}

func (a *analysis) gatewayRoutes(v version) (routes []route, known bool) {
	if !v.exists() {
		return nil, true
	}
	hosts := v.at("spec", "hostnames").texts()
	if len(hosts) == 0 {
		hosts = []string{""}
	}
	for _, item := range orOne(v.at("spec", "rules").items(), v.at("spec")) {
		var backends []string
		for _, backend := range item.at("backendRefs").items() {
			backends = append(backends, backendName(backend.at("name"), backend.at("port")))
		}
		slices.Sort(backends)
		backend, matches := strings.Join(backends, ", "), orOne(item.at("matches").items(), item)
		if !a.afford(len(hosts), len(matches), len(backends)+1) {
			return nil, false
		}
		for _, match := range matches {
			path := matched(match.at("path", "value"), match.at("path", "type"))
			for _, host := range hosts {
				routes = append(routes, route{fact: fact{address(host, path), v.at("spec").path}, backend: backend})
			}
		}
	}
	return routes, true
}

// orOne returns the items of a list in which none stands for all, or else one that sets nothing.
func orOne(items []node, parent node) []node {
	if len(items) == 0 {
		return []node{{path: parent.path}}
	}
	return items
}
