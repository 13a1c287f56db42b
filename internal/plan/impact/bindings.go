package impact

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const rbacGroup = "rbac.authorization.k8s.io"

// everywhere is the scope of a ClusterRoleBinding. No namespace has this name.
const everywhere = "*"

type roleKey struct{ kind, namespace, name string }

// A holder is a subject in one scope.
type holder struct {
	subject
	// scope is a namespace, which is empty for the release's own, or everywhere.
	scope string
	// hook says that hooks bind it. What it holds only meanwhile is kept apart from what it holds for good.
	hook bool
}

// A binding gives a role to a holder.
type binding struct {
	role roleKey
	by   *pair
}

// An rbac is the roles and bindings of one side.
type rbac struct {
	side side
	// roles has several objects for a name that both a hook and a member have.
	roles    map[roleKey][]*pair
	bindings map[holder][]binding
	holders  []holder
}

func (r *rbac) bind(h holder, b binding) {
	if r.bindings[h] == nil {
		r.holders = append(r.holders, h)
	}
	r.bindings[h] = append(r.bindings[h], b)
}

func (a *analysis) readRBAC() (both [2]*rbac) {
	bound := map[roleKey]bool{}
	for _, s := range sides {
		r := &rbac{side: s, roles: map[roleKey][]*pair{}, bindings: map[holder][]binding{}}
		for _, p := range a.pairs {
			switch {
			case !p.on[s].exists():
			case p.Is(rbacGroup, "RoleBinding", "ClusterRoleBinding"):
				r.readBinding(p)
			case p.Is(rbacGroup, "Role", "ClusterRole"):
				r.readRole(p)
			}
		}
		for _, bindings := range r.bindings {
			for _, b := range bindings {
				bound[b.role] = true
			}
		}
		both[s] = r
	}
	// Something outside the release may bind the other roles, so each stands for its holders.
	for _, p := range a.pairs {
		for _, s := range sides {
			if key := keyOfRole(p.Kind, p.on[s], p.on[s].name); p.Is(rbacGroup, "Role", "ClusterRole") &&
				p.on[s].exists() && !bound[key] {
				both[s].bind(holder{subject: p.subject(), scope: unscoped, hook: p.Hook}, binding{key, p})
			}
		}
	}
	return both
}

// unscoped is the scope of a role whose bindings are not known.
const unscoped = "?"

func keyOfRole(kind string, in version, name string) roleKey {
	if kind == "Role" {
		return roleKey{kind, in.namespace, name}
	}
	return roleKey{kind: kind, name: name}
}

func (r *rbac) readBinding(p *pair) {
	v := p.on[r.side]
	scope := v.namespace
	if p.Kind == "ClusterRoleBinding" {
		scope = everywhere
	}
	role := keyOfRole(v.at("roleRef", "kind").text(), v, v.at("roleRef", "name").text())
	for _, item := range v.at("subjects").items() {
		who := subject{item.at("kind").text(), item.at("name").text()}
		if who.kind == "ServiceAccount" {
			who.name = qualified(v.local(cmp.Or(item.at("namespace").text(), v.namespace)), who.name)
		}
		r.bind(holder{who, scope, p.Hook}, binding{role, p})
	}
}

func (r *rbac) readRole(p *pair) {
	v := p.on[r.side]
	key := keyOfRole(p.Kind, v, v.name)
	r.roles[key] = append(r.roles[key], p)
	labels := v.at("metadata", "labels")
	for _, label := range slices.Sorted(maps.Keys(labels.fields())) {
		_, into, aggregates := strings.Cut(label, "aggregate-to-")
		if aggregates && p.Kind == "ClusterRole" && !labels.at(label).isFalse() {
			r.bind(holder{subject{"Aggregated ClusterRole", into}, unscoped, p.Hook}, binding{key, p})
		}
	}
}
