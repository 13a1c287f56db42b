package impact

import (
	"fmt"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// replicasOf returns how many pods a workload wants. A DaemonSet counts as one.
func replicasOf(v version) int {
	if !v.exists() {
		return 0
	}
	return max(v.at("spec", "replicas").number(1), 0)
}

// replicas reports the counts that change, of any kind that has one, and the ranges of autoscalers.
func (a *analysis) replicas() {
	for _, p := range a.pairs {
		if p.Hook || !p.updated() {
			continue
		}
		was, is := p.at("spec", "replicas")
		// An operator's default is not known.
		known := p.Group() == "apps" || was.exists() && is.exists()
		if from, to := was.number(1), is.number(1); known && from != to {
			c := statement{Replicas, minor, "goes", fmt.Sprintf("from %d %s to %d", from, plural("replica", from), to)}
			if to == 0 {
				c.weight = notable
			}
			a.say(c, p, is.path)
		}
	}
	for _, p := range a.members("autoscaling", "HorizontalPodAutoscaler") {
		a.autoscaler(p)
	}
}

func (a *analysis) autoscaler(p *pair) {
	span := func(v version) string {
		return fmt.Sprintf("%d to %d", v.at("spec", "minReplicas").number(1), v.at("spec", "maxReplicas").number(1))
	}
	target := p.latest().at("spec", "scaleTargetRef")
	who := subject{target.at("kind").text(), qualified(p.latest().namespace, target.at("name").text())}
	c := statement{Replicas, minor, "is", "autoscaled from " + span(p.on[after]) + " replicas"}
	switch {
	case p.created():
	case p.deleted():
		c.rest = "no longer autoscaled"
	case span(p.on[before]) != span(p.on[after]):
		c.rest += ", in place of " + span(p.on[before])
	default:
		return
	}
	a.sayOf(who, c, p, diff.Fields("spec"))
}
