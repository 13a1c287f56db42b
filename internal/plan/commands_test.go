package plan_test

import (
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func commanding(facts *plan.Facts, occasions ...release.Occasion) *plan.Facts {
	for _, occasion := range occasions {
		facts.Commands = append(facts.Commands, release.Command{When: occasion, Program: "./run"})
	}
	return facts
}

func TestWhichCommandsAreDue(t *testing.T) {
	due := map[plan.State]string{
		plan.Missing:  "prepare before-apply after-apply after-failure cleanup",
		plan.Outdated: "prepare before-apply after-apply after-failure cleanup",
		plan.Unwanted: "prepare before-uninstall after-uninstall cleanup",
	}
	for state := plan.InSync; state <= plan.WithoutTests; state++ {
		facts := commanding(&plan.Facts{ID: web, State: state}, release.Cleanup, release.AfterFailure,
			release.AfterUninstall, release.BeforeUninstall, release.AfterApply, release.BeforeApply, release.Prepare)
		var got []string
		for _, c := range build(facts).Releases[0].Commands {
			got = append(got, string(c.When))
		}
		if strings.Join(got, " ") != due[state] {
			t.Errorf("state %d: got %q, want %q", state, got, due[state])
		}
	}
}

func TestCommandsAreMasked(t *testing.T) {
	facts := upgrade()
	facts.NewValues = tree{"password": "halibut-and-chips"}
	facts.Commands = []release.Command{{
		When: release.BeforeApply, Program: "./run", Dir: "ops", Shared: true,
		Args: []string{"db:halibut-and-chips@host", "--token", "Unseen-1234", "web"},
	}}
	checkJSON(t, build(facts).Releases[0].Commands, `[{"when": "before-apply", "command": "./run", "dir": "ops",
		"shared": true, "args": ["db:(sensitive)@host", "--token", "(sensitive)", "web"]}]`)
}

func TestFindingsOfCommands(t *testing.T) {
	unserved := func(o *plan.ObjectFacts) { o.Unserved = true }
	homeless := refused("NotFound", `namespaces "shop" not found`)
	shared := func(f *plan.Facts) { f.Commands[0].Shared = true }
	unchanged := func() *plan.Facts { return commanding(&plan.Facts{ID: web, State: plan.InSync}, release.Prepare) }
	check(t, []verdict{
		{"prepare", commanding(upgrade(), release.Prepare), "note not-prepared", "./run. An apply runs them first"},
		{"a shared one", with(commanding(upgrade(), release.Prepare), shared), "note not-prepared", ""},
		{"unchanged", unchanged(), "note not-prepared", "only with a change"},
		{"unchanged, and shared", with(unchanged(), shared), "", ""},
		{
			"a kind", commanding(upgrade(created("Widget a", unserved)), release.BeforeApply),
			"create, note unverified", "a command may add",
		},
		{
			"a kind that comes too late", commanding(upgrade(created("Widget a", unserved)), release.AfterApply),
			"create, blocker unknown-kind", "",
		},
		{
			"a kind of Kubernetes' own", commanding(upgrade(created("Job a", unserved)), release.BeforeApply),
			"create, blocker unknown-kind", "",
		},
		{
			"a namespace", commanding(upgrade(created("Service a", homeless)), release.BeforeApply),
			"create, note unverified", "a command may create",
		},
		{
			"another refusal", commanding(upgrade(created("Service a", refused("Invalid", "no"))), release.BeforeApply),
			"create, blocker rejected", "",
		},
	})
}

func TestCommandOfANeedMayBringAKind(t *testing.T) {
	for want, needs := range map[string][]release.ID{
		"create, note unverified": {db}, "create, blocker unknown-kind": nil,
	} {
		user := upgrade(created("Widget a", func(o *plan.ObjectFacts) { o.Unserved = true }))
		user.Needs = needs
		operator := commanding(&plan.Facts{ID: db, State: plan.Missing}, release.AfterApply)
		verdict{want: want}.check(t, build(operator, user).Releases[1])
	}
}
