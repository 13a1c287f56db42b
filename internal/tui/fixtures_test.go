package tui

import (
	"fmt"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

type tree = map[string]any

func id(name string) release.ID { return release.ID{Name: name, Namespace: "shop"} }

func fields(from, to tree) []plan.Field {
	var all []plan.Field
	for i, change := range diff.Trees(from, to) {
		all = append(all, plan.Field{Change: change, Source: fmt.Sprint("values.yaml:", i+1)})
	}
	return all
}

func releaseOf(name string, action plan.Action, findings ...plan.Finding) plan.Release {
	r := plan.Release{
		ID: id(name), Action: action, Findings: findings,
		Chart: plan.Chart{Name: name, From: "1.4.2", To: "1.5.0"}, Revision: plan.Revision{From: 7, To: 8},
	}
	if action == plan.Install {
		r.Chart.From = ""
		r.Revision = plan.Revision{To: 1}
	}
	r.Blocked = r.Count(plan.Blocker) > 0
	return r
}

func planOf(releases ...plan.Release) *plan.Plan {
	return &plan.Plan{Context: "staging", Releases: releases}
}

var (
	dataLoss = plan.Finding{Code: plan.CodeDataLoss, Severity: plan.Blocker, Message: "A claim goes."}
	rejected = plan.Finding{
		Code: plan.CodeRejected, Severity: plan.Blocker, Message: "The server refuses Service search.",
	}
)

// shop has an unchanged release, an upgrade, an install and a blocked one.
func shop() *plan.Plan {
	web := releaseOf("web", plan.Upgrade, plan.Finding{
		Code: plan.CodeUnknownField, Severity: plan.Warning,
		Message: "Deployment web has fields that the server does not know and will drop: spec.resourses.",
	})
	web.Needs = []release.ID{id("cache")}
	web.UnchangedValues = 31
	web.Values = fields(
		tree{"image": tree{"tag": "1.4.2"}, "replicas": 2.0},
		tree{"image": tree{"tag": "1.5.0"}, "replicas": 3.0, "title": "商店"},
	)
	web.Computed = append(fields(tree{"port": 80.0}, tree{"port": 8080.0}), web.Values...)
	web.Computed[0].Source = plan.SourceNewDefault
	web.Objects = []plan.Object{
		{
			Ref: release.Ref{Kind: "Service", Name: "web"}, Action: plan.Create,
			Fields: fields(nil, tree{"spec": tree{"type": "NodePort"}}),
		},
		{
			Ref: release.Ref{Kind: "Deployment", Name: "web"}, Action: plan.Update,
			Fields: fields(tree{"spec": tree{"replicas": 2.0}}, tree{"spec": tree{"replicas": 3.0}}),
		},
	}
	web.Hooks = []plan.Hook{{Kind: "Job", Name: "migrate", Event: "pre-upgrade"}}
	blocked := releaseOf("search", plan.Upgrade, rejected)
	return planOf(releaseOf("db", plan.None), web, releaseOf("cache", plan.Install), blocked)
}

// withValue returns a plan that adds one value.
func withValue(value any) *plan.Plan {
	web := releaseOf("web", plan.Upgrade)
	web.Values = fields(nil, tree{"file": value})
	return planOf(web)
}

func numbered(lines int) string {
	var b strings.Builder
	for i := range lines {
		fmt.Fprintln(&b, "line", i)
	}
	return b.String()
}
