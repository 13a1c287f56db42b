package impact

import "slices"

// crds reports the versions of custom resources that go.
func (a *analysis) crds() {
	for _, p := range a.members("apiextensions.k8s.io", "CustomResourceDefinition") {
		who := subject{"CRD", p.Name}
		if p.deleted() {
			a.sayOf(who, statement{CRDs, grave, "goes", "away, with every object"}, p, nil)
		}
		if p.updated() {
			a.compareVersions(p, who)
		}
	}
}

func (a *analysis) compareVersions(p *pair, who subject) {
	was, is := p.at("spec", "versions")
	future, stored := map[string]node{}, map[string]bool{}
	for _, v := range is.items() {
		future[v.at("name").text()] = v
	}
	for _, name := range p.on[before].at("status", "storedVersions").texts() {
		stored[name] = true
	}
	for _, v := range was.items() {
		name, storage := v.at("name").text(), v.at("storage").isTrue()
		next, stays := future[name]
		unserved := v.at("served").isTrue() && !next.at("served").isTrue()
		switch holds := stored[name] || storage; {
		case holds && !stays:
			a.sayOf(who, statement{CRDs, grave, "drops", a.quote(name) + ", in which objects are stored"}, p, v.path)
		case holds && unserved:
			a.sayOf(who, statement{CRDs, gain, "stops", "serving " + a.quote(name) + ", in which objects are stored"}, p, v.path)
		case unserved:
			a.sayOf(who, statement{CRDs, gain, "stops", "serving " + a.quote(name)}, p, v.path)
		}
	}
	storage := func(versions node) node {
		all := versions.items()
		if i := slices.IndexFunc(all, func(v node) bool { return v.at("storage").isTrue() }); i >= 0 {
			return all[i]
		}
		return node{}
	}
	if from, to := storage(was).at("name").text(), storage(is).at("name").text(); from != to && from != "" && to != "" {
		words := "objects as " + a.quote(to) + ", and no longer as " + a.quote(from)
		a.sayOf(who, statement{CRDs, minor, "stores", words}, p, storage(is).path)
	}
	if from, to := p.at("spec", "conversion", "strategy"); to.text() == "Webhook" && from.text() != "Webhook" {
		a.sayOf(who, statement{Exposure, gain, "now sends", "objects to a conversion webhook"}, p, to.path)
	}
}
