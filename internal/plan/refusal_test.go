package plan_test

import (
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

var (
	immutable   = refused("Invalid", "spec.selector: field is immutable")
	noRight     = refused("Forbidden", `User "ci" cannot patch resource "services"`)
	noNamespace = refused("NotFound", `namespaces "shop" not found`)
	noAccount   = refused("Forbidden", `error looking up service account shop/runner: serviceaccount "runner" not found`)
	deadWebhook = refused("InternalError",
		`failed calling webhook "check.example.com": Post "https://guard.shop.svc:443/": no endpoints`)
)

func TestRefusalsBecomeFindings(t *testing.T) {
	dump := refused("Invalid",
		"spec.template: Invalid value: core.PodTemplateSpec{"+strings.Repeat("Name:x, ", 20)+"}: field is immutable")
	check(t, []verdict{
		{
			"invalid", upgrade(created("Service web", refused("Invalid", "port 70000 is too high"))),
			"create, blocker rejected", "port 70000 is too high",
		},
		{
			"denied by a policy", upgrade(updated("Service web", refused("Forbidden", "policy denied request"))),
			"update, blocker rejected", "policy denied",
		},
		{"no right", upgrade(updated("Service web", noRight)), "update, blocker forbidden", "You may not write Service web"},
		{"immutable", upgrade(updated("Job web", immutable)), "update, blocker immutable-field", "onImmutable: recreate"},
		{
			"without the dumped value", upgrade(updated("Job web", dump)),
			"update, blocker immutable-field", "spec.template: field is immutable",
		},
		{"recreated", given(recreating, upgrade(updated("Deployment web", immutable))), "recreate, note restarts-pods", ""},
		{
			"a refused hook", upgrade(created("Job migrate", hookAt("pre-upgrade"), noRight)),
			"blocker forbidden", "Job migrate",
		},
		{
			"allowed", given(release.Options{Allow: []release.Allowance{"forbidden"}}, upgrade(updated("Service web", noRight))),
			"update, warning forbidden", "",
		},
		{
			"a misspelt field",
			upgrade(updated("Service web", func(o *plan.ObjectFacts) { o.DryRun.UnknownFields = []string{"spec.prots"} })),
			"update, warning unknown-field", "spec.prots",
		},
		{
			"an unserved kind",
			upgrade(created("Widget web", func(o *plan.ObjectFacts) {
				o.Unserved, o.ServedAs = true, []string{"example.com/v2"}
			})),
			"create, blocker unknown-kind", "example.com/v2",
		},
	})
}

func TestOnlyARemovedCauseExcusesARefusal(t *testing.T) {
	deleter := func(event, name string) *plan.ObjectFacts {
		return object("Job clean", nil, spec("command", []any{"sh", "-c", "kubectl delete job " + name}), hookAt(event))
	}
	guard := func(app string) *plan.Facts {
		selector := spec("selector", tree{"app": "guard"})
		pods := spec("template", tree{"metadata": tree{"labels": tree{"app": app}}})
		return upgrade(
			object("Service guard", selector, selector),
			object("Deployment guard", nil, pods),
			created("Widget w", deadWebhook),
		)
	}
	check(t, []verdict{
		{
			"its namespace is created", upgrade(created("Namespace shop"), created("Pod web", noNamespace)),
			"create, create, note unverified", "creates Namespace shop first",
		},
		{
			"a namesake is created", upgrade(created("Service shop"), created("Pod web", noNamespace)),
			"create, create, blocker rejected", "",
		},
		{
			"its account is created", upgrade(created("ServiceAccount runner"), created("Pod web", noAccount)),
			"create, create, note unverified", "",
		},
		{
			"another account is created", upgrade(created("ServiceAccount other"), created("Pod web", noAccount)),
			"create, create, blocker rejected", "",
		},
		{
			"its account comes too late",
			upgrade(created("ServiceAccount runner"), created("Pod web", hookAt("pre-upgrade"), noAccount)),
			"create, blocker rejected", "",
		},
		{
			"its account comes in time",
			upgrade(created("ServiceAccount runner"), created("Pod web", hookAt("post-upgrade"), noAccount)),
			"create, note unverified", "",
		},
		{
			"a hook deletes it first", upgrade(updated("Job web", immutable), deleter("pre-upgrade", "web")),
			"update, note unverified", "hook clean",
		},
		{
			"a hook deletes it afterwards", upgrade(updated("Job web", immutable), deleter("post-upgrade", "web")),
			"update, blocker immutable-field", "",
		},
		{
			"a hook deletes another", upgrade(updated("Job web", immutable), deleter("pre-upgrade", "other")),
			"update, blocker immutable-field", "",
		},
		{"the webhook is mended", guard("guard"), "create, create, note unverified", "check.example.com"},
		{"the webhook stays dead", guard("other"), "create, create, blocker rejected", ""},
	})
}

func TestOnlyANeededReleaseExcusesARefusal(t *testing.T) {
	for want, needs := range map[string][]release.ID{"create, note unverified": {db}, "create, blocker rejected": nil} {
		provider, user := upgrade(created("ServiceAccount runner")), upgrade(created("Pod web", noAccount))
		provider.ID, user.Needs = db, needs
		verdict{want: want}.check(t, *build(provider, user).Release(web))
	}
}

func TestReadOnlyCredentialsBlockOnlyAnApply(t *testing.T) {
	readOnly := func(policy plan.Policy) *plan.Facts {
		facts := under(policy, upgrade(updated("Service web", noRight)))
		facts.Record.DryRun = facts.Objects[0].DryRun
		return facts
	}
	check(t, []verdict{
		{"plan", readOnly(plan.Policy{PlanOnly: true}), "update, note unverified", "read-only"},
		{"apply", readOnly(plan.Policy{}), "update, blocker forbidden, blocker forbidden", "the release's record"},
	})
}
