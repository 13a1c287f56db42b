package impact

import (
	"math"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// An amount is CPU in thousandths, and memory and storage in bytes. Floats cannot overflow, and are
// exact as far as any cluster goes.
type amount [3]float64

const cpu, memory, storage = 0, 1, 2

func (x amount) plus(times int, y amount) amount {
	for i := range x {
		x[i] += float64(times) * y[i]
	}
	return x
}

func (x amount) atLeast(y amount) amount {
	for i := range x {
		x[i] = max(x[i], y[i])
	}
	return x
}

func quantity(n node, scale float64) float64 {
	q, _ := resource.ParseQuantity(n.text()) // The server refuses what is none.
	return math.Round(q.AsApproximateFloat64() * scale)
}

// requested returns a container's requests, which default to its limits.
func requested(resources node) amount {
	of := func(name string) node { return resources.at("requests", name).or(resources.at("limits", name)) }
	return amount{cpu: quantity(of("cpu"), 1000), memory: quantity(of("memory"), 1)}
}

// podRequests counts as the scheduler does: init containers run one by one, beside the sidecars before them.
func podRequests(spec node) amount {
	var lasting, peak amount
	for _, container := range spec.at("initContainers").items() {
		with := lasting.plus(1, requested(container.at("resources")))
		if peak = peak.atLeast(with); container.at("restartPolicy").text() == "Always" {
			lasting = with
		}
	}
	for _, container := range spec.at("containers").items() {
		lasting = lasting.plus(1, requested(container.at("resources")))
	}
	whole := spec.at("resources", "requests")
	return lasting.atLeast(peak).
		atLeast(amount{cpu: quantity(whole.at("cpu"), 1000), memory: quantity(whole.at("memory"), 1)})
}

func claimed(claim node) amount {
	return amount{storage: quantity(claim.at("spec", "resources", "requests", "storage"), 1)}
}

// requests returns what an object asks for while it is there.
func (p *pair) requests(s side) amount {
	v := p.on[s]
	switch {
	case p.Is("", "PersistentVolumeClaim"):
		return claimed(v.node)
	case p.Hook, p.Group() == "batch", !p.template(s).exists():
		return amount{}
	}
	each := podRequests(p.template(s).at("spec"))
	for _, claim := range v.at("spec", "volumeClaimTemplates").items() {
		each = each.plus(1, claimed(claim))
	}
	return amount{}.plus(replicasOf(v), each)
}

// resources reports the totals that change. Those of DaemonSets are apart, since the number of nodes is not known.
func (a *analysis) resources() {
	for _, perNode := range []bool{false, true} {
		var was, is amount
		var cause *pair
		for _, p := range a.pairs {
			if p.Hook || p.Is("apps", "DaemonSet") != perNode {
				continue
			}
			from, to := p.requests(before), p.requests(after)
			if was, is = was.plus(1, from), is.plus(1, to); from != to && cause == nil {
				cause = p
			}
		}
		var parts []string
		for i, name := range []string{"CPU", "memory", "storage"} {
			switch {
			case was[i] == is[i]:
			case a.Install && was[i] == 0:
				parts = append(parts, name+" "+spellAmount(i, is[i]))
			default:
				parts = append(parts, name+" from "+spellAmount(i, was[i])+" to "+spellAmount(i, is[i]))
			}
		}
		lead := "Requests in total: "
		if perNode {
			lead = "Requests on each node: "
		}
		if parts != nil {
			a.state(Resources, minor, lead+strings.Join(parts, ", "), cause, nil)
		}
	}
}

// spellAmount uses the largest unit in which two decimals are exact, or else nearly so.
func spellAmount(of int, value float64) string {
	decimal := func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
	if of == cpu {
		if value > 0 && value < 1000 {
			return decimal(value) + "m"
		}
		return decimal(value / 1000)
	}
	unit := ""
	for _, next := range []string{"Ki", "Mi", "Gi", "Ti"} {
		const longest = 100_000
		if value < 1024 || value < longest && unit != "" && unit != "Ki" && math.Mod(value, 256) != 0 {
			break
		}
		value, unit = value/1024, next
	}
	return decimal(math.Round(value*100)/100) + unit
}
