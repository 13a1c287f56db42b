package impact

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A side is before or after.
type side int

const (
	before side = iota
	after
)

var sides = [2]side{before, after}

// A pair is an object with its two versions.
type pair struct {
	Object
	on [2]version
}

// A version is an object on one side.
type version struct {
	node
	// namespace is empty for the release's own. name differs between the sides if it is generated.
	namespace, name string
	// home is the release's namespace on that side.
	home string
}

func pairsOf(r Release) []*pair {
	homes := [2]string{cmp.Or(r.FormerNamespace, r.Namespace), r.Namespace}
	pairs := make([]*pair, len(r.Objects))
	for i, o := range r.Objects {
		pairs[i] = &pair{Object: o}
		for s, fields := range [2]map[string]any{o.Before, o.After} {
			v := version{home: homes[s]}
			if fields != nil {
				v.value = fields
			}
			v.namespace = v.local(v.at("metadata", "namespace").text())
			v.name = cmp.Or(v.at("metadata", "name").text(), o.Name)
			pairs[i].on[s] = v
		}
	}
	return pairs
}

// local returns a namespace, or nothing for the release's own.
func (v version) local(namespace string) string {
	if namespace == v.home {
		return ""
	}
	return namespace
}

func (p *pair) created() bool { return p.Before == nil && p.After != nil }
func (p *pair) deleted() bool { return p.Before != nil && p.After == nil }
func (p *pair) updated() bool { return p.Before != nil && p.After != nil }

// latest returns the version after, or the one before if there is none.
func (p *pair) latest() version {
	if p.After == nil {
		return p.on[before]
	}
	return p.on[after]
}

// at returns a field on both sides.
func (p *pair) at(fields ...string) (was, is node) {
	return p.on[before].at(fields...), p.on[after].at(fields...)
}

// differs reports whether the sides differ in a field.
func (p *pair) differs(fields ...string) bool {
	was, is := p.at(fields...)
	return !diff.Equal(was.value, is.value)
}

func (p *pair) subject() subject {
	who := subject{p.Kind, qualified(p.latest().namespace, p.latest().name)}
	if who.name == "" {
		who.name = p.latest().at("metadata", "generateName").text() + "*"
	}
	if p.Hook {
		who.kind = "Hook " + who.kind
	}
	return who
}

func qualified(namespace, name string) string {
	return release.Ref{Namespace: namespace, Name: name}.NameIn("")
}

// ofKinds returns the objects and hooks of some kinds.
func (a *analysis) ofKinds(group string, kinds ...string) []*pair {
	var found []*pair
	for _, p := range a.pairs {
		if p.Is(group, kinds...) {
			found = append(found, p)
		}
	}
	return found
}

// members is ofKinds without the hooks.
func (a *analysis) members(group string, kinds ...string) []*pair {
	return slices.DeleteFunc(a.ofKinds(group, kinds...), func(p *pair) bool { return p.Hook })
}

// A node is a part of an object, which may be missing or of any type.
type node struct {
	value any
	path  diff.Path
}

func (n node) exists() bool { return n.value != nil }

func (n node) fields() map[string]any {
	fields, _ := n.value.(map[string]any)
	return fields
}

func (n node) at(fields ...string) node {
	path := append(make(diff.Path, 0, len(n.path)+len(fields)), n.path...)
	for _, field := range fields {
		n.value, path = n.fields()[field], append(path, diff.Step{Field: field})
	}
	return node{n.value, path}
}

// or returns the node, or another if it is missing.
func (n node) or(other node) node {
	if !n.exists() && other.exists() {
		return other
	}
	return n
}

func (n node) items() []node {
	values, _ := n.value.([]any)
	items := make([]node, len(values))
	for i, step := range diff.Items(n.path, values) {
		items[i] = node{values[i], n.path.With(step)}
	}
	return items
}

// text returns a scalar as it is written, or nothing.
func (n node) text() string {
	switch value := n.value.(type) {
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case nil, map[string]any, []any:
		return ""
	default:
		return fmt.Sprint(value)
	}
}

func (n node) texts() []string {
	values, _ := n.value.([]any)
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = node{value: value}.text()
	}
	return texts
}

func (n node) number(fallback int) int {
	if number, err := strconv.Atoi(n.text()); err == nil {
		return number
	}
	return fallback
}

func (n node) isTrue() bool  { return n.text() == "true" }
func (n node) isFalse() bool { return n.text() == "false" }

// A fact is something that holds of one side, in words, with the field that says so.
type fact struct {
	text string
	path diff.Path
}

// beyond returns the facts that others lack, each once.
func beyond(facts, others []fact) []fact {
	seen := make(map[string]bool, len(others))
	for _, f := range others {
		seen[f.text] = true
	}
	var rest []fact
	for _, f := range facts {
		if !seen[f.text] {
			seen[f.text], rest = true, append(rest, f)
		}
	}
	return rest
}

func textsOf(facts []fact) []string {
	texts := make([]string, len(facts))
	for i, f := range facts {
		texts[i] = f.text
	}
	return texts
}

func factsOf(list node) []fact {
	var facts []fact
	for _, text := range list.texts() {
		facts = append(facts, fact{text, list.path})
	}
	return facts
}
