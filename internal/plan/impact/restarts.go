package impact

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

var templateField = diff.Fields("spec", "template")

// running returns the workloads that have pods both before and after.
func (a *analysis) running() []*pair {
	var found []*pair
	for _, p := range a.members("apps", "Deployment", "StatefulSet", "DaemonSet") {
		if replicasOf(p.on[before]) > 0 && replicasOf(p.on[after]) > 0 {
			found = append(found, p)
		}
	}
	return found
}

func (p *pair) restarts() bool { return p.Replaced || p.NewTemplate && RollsOut(p.on[after].fields()) }

// RollsOut reports whether a workload replaces its pods when its template changes.
func RollsOut(workload map[string]any) bool {
	spec := node{value: workload}.at("spec")
	partition := spec.at("updateStrategy", "rollingUpdate", "partition").number(0)
	heldBack := partition > 0 && partition >= spec.at("replicas").number(1)
	return !heldBack && !spec.at("paused").isTrue() && spec.at("updateStrategy", "type").text() != "OnDelete"
}

// restarts names the workloads whose pods are replaced, in one line.
func (a *analysis) restarts() {
	running := a.running()
	var restarted []*pair
	var subjects []subject
	for _, p := range running {
		if p.restarts() {
			restarted, subjects = append(restarted, p), append(subjects, p.subject())
		}
	}
	const readable = 90
	if len(running) > 1 && len(restarted) == len(running) && len(a.naming(subjects, false)) > readable {
		message := fmt.Sprintf("The release's %d workloads all restart", len(running))
		a.state(Restarts, minor, message, restarted[0], templateField)
		return
	}
	for _, p := range restarted {
		a.say(statement{Restarts, minor, "restarts", ""}, p, templateField)
	}
}

// operatedRestarts names the custom resources that get another image. Only their operator knows what follows.
func (a *analysis) operatedRestarts() {
	for _, p := range a.pairs {
		if !p.Hook && p.updated() && strings.Contains(p.Group(), ".") && p.differs("spec", "image") {
			path := diff.Fields("spec", "image")
			a.say(statement{Restarts, minor, "gets", "a new image, so an operator may restart pods"}, p, path)
		}
	}
}

// downtime reports the workloads that have no pod for a while.
func (a *analysis) downtime() {
	for _, p := range a.running() {
		if why := whyDown(p); why != "" && p.restarts() {
			a.say(statement{Downtime, notable, "goes", "down while restarting: " + why}, p, templateField)
		}
	}
}

func whyDown(p *pair) string {
	spec, replicas := p.on[after].at("spec"), replicasOf(p.on[after])
	scaled := func(bound node, fallback string, roundUp bool) int {
		value := intstr.Parse(cmp.Or(bound.text(), fallback))
		count, _ := intstr.GetScaledValueFromIntOrPercent(&value, replicas, roundUp) // The server checks it.
		return count
	}
	switch rolling := spec.at("strategy").or(spec.at("updateStrategy")).at("rollingUpdate"); {
	case p.Replaced:
		return "all pods are deleted at once"
	case spec.at("strategy", "type").text() == "Recreate":
		return "the strategy is Recreate"
	case p.Kind == "StatefulSet" && replicas == 1:
		return "a single replica"
	case p.Kind == "DaemonSet" && rolling.at("maxUnavailable").text() == "100%":
		return "maxUnavailable covers every pod"
	case p.Kind != "Deployment":
		return ""
	case scaled(rolling.at("maxUnavailable"), "25%", false) >= replicas:
		return "maxUnavailable covers every pod"
	case replicas == 1 && scaled(rolling.at("maxSurge"), "25%", true) == 0:
		return "a single replica, and no surge"
	default:
		return ""
	}
}
