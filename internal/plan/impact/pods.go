package impact

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// template returns where an object describes its pods, with metadata and spec. A Pod describes itself.
// Any kind with a template counts, such as a Rollout.
func (p *pair) template(s side) node {
	switch v := p.on[s]; {
	case p.Is("", "Pod"):
		return v.node
	case p.Is("batch", "CronJob"):
		return v.at("spec", "jobTemplate", "spec", "template")
	case v.at("spec", "template", "spec", "containers").exists():
		return v.at("spec", "template")
	default:
		return node{}
	}
}

func containersOf(spec node) []node {
	return slices.Concat(spec.at("containers").items(), spec.at("initContainers").items())
}

// A selector is the requirements of a label selector, in order.
type selector []requirement

type requirement struct {
	key, operator string
	values        []string
}

func selectorOfLabels(labels node) selector {
	var all selector
	for _, key := range slices.Sorted(maps.Keys(labels.fields())) {
		all = append(all, requirement{key, "In", []string{labels.at(key).text()}})
	}
	return all
}

func selectorOf(n node) selector {
	all := selectorOfLabels(n.at("matchLabels"))
	for _, item := range n.at("matchExpressions").items() {
		values := slices.Sorted(slices.Values(item.at("values").texts()))
		all = append(all, requirement{item.at("key").text(), item.at("operator").text(), values})
	}
	slices.SortFunc(all, func(x, y requirement) int { return cmp.Compare(x.String(), y.String()) })
	return all
}

func (r requirement) String() string {
	switch r.operator {
	case "Exists":
		return r.key
	case "DoesNotExist":
		return "!" + r.key
	case "In":
		return r.key + "=" + strings.Join(r.values, "|")
	default:
		return r.key + "!=" + strings.Join(r.values, "|")
	}
}

func (s selector) String() string {
	words := make([]string, len(s))
	for i, r := range s {
		words[i] = r.String()
	}
	return cmp.Or(strings.Join(words, ","), "any labels")
}

func (s selector) matches(labels map[string]any) bool {
	return !slices.ContainsFunc(s, func(r requirement) bool {
		value, has := labels[r.key]
		if r.operator == "In" || r.operator == "NotIn" {
			_, among := slices.BinarySearch(r.values, node{value: value}.text())
			has = has && among
		}
		return has != (r.operator == "In" || r.operator == "Exists")
	})
}

// A podIndex finds the workloads of one side by the labels of their pods.
type podIndex struct {
	labels map[*pair]map[string]any
	// ports holds the numbers of each workload's named ports.
	ports map[*pair]map[string]int
	// with holds each workload under each of its labels, and under none.
	with map[label][]*pair
}

type label struct{ namespace, key, value string }

func indexPods(pairs []*pair, s side) *podIndex {
	index := &podIndex{map[*pair]map[string]any{}, map[*pair]map[string]int{}, map[label][]*pair{}}
	for _, p := range pairs {
		template := p.template(s)
		if p.Hook || !template.exists() {
			continue
		}
		index.labels[p] = template.at("metadata", "labels").fields()
		index.ports[p] = map[string]int{}
		for _, container := range containersOf(template.at("spec")) {
			for _, port := range container.at("ports").items() {
				index.ports[p][port.at("name").text()] = port.at("containerPort").number(0)
			}
		}
		keys := []label{{namespace: p.on[s].namespace}}
		for key, value := range index.labels[p] {
			keys = append(keys, label{p.on[s].namespace, key, node{value: value}.text()})
		}
		for _, key := range keys {
			index.with[key] = append(index.with[key], p)
		}
	}
	return index
}

// selected returns the workloads whose pods a selector finds, unless there are too many to try.
func (a *analysis) selected(s side, namespace string, by selector) (found []*pair, known bool) {
	index := a.pods[s]
	candidates := index.with[label{namespace: namespace}]
	for _, r := range by {
		if r.operator == "In" && len(r.values) == 1 {
			if with := index.with[label{namespace, r.key, r.values[0]}]; len(with) < len(candidates) {
				candidates = with
			}
		}
	}
	if !a.afford(len(candidates), len(by)+1) {
		return nil, false
	}
	for _, p := range candidates {
		if by.matches(index.labels[p]) {
			found = append(found, p)
		}
	}
	return found, true
}

// reselected returns the workloads that are there on both sides, and are among some but not among others.
func reselected(some, others []*pair) []subject {
	among := map[*pair]bool{}
	for _, p := range others {
		among[p] = true
	}
	var subjects []subject
	for _, p := range some {
		if p.updated() && !among[p] {
			subjects = append(subjects, p.subject())
		}
	}
	return subjects
}
