package plan_test

import (
	"slices"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func in(apiVersion string) option { return func(o *plan.ObjectFacts) { o.APIVersion = apiVersion } }

func lingering(o *plan.ObjectFacts) { o.Lingers = true }

// running returns a new workload whose pod was tried, and passed.
func running(title string, container tree, options ...option) *plan.ObjectFacts {
	pod := tree{"spec": tree{"serviceAccountName": "runner", "containers": []any{container}}}
	o := object(title, nil, spec("template", pod), options...)
	o.PodDryRun = &plan.PodDryRun{Pod: o.Pod()}
	return o
}

// reader returns a workload that requires the key token of Secret login.
func reader(title string, options ...option) *plan.ObjectFacts {
	source := tree{"secretKeyRef": tree{"name": "login", "key": "token"}}
	return running(title, tree{"env": []any{tree{"name": "TOKEN", "valueFrom": source}}}, options...)
}

func login(options ...option) *plan.ObjectFacts {
	return object("Secret login", nil, tree{"stringData": tree{"token": ""}}, options...)
}

// withoutLogin returns the facts of a release in a cluster that lacks Secret login.
func withoutLogin(objects ...*plan.ObjectFacts) *plan.Facts {
	facts := given(release.Options{Wait: true}, upgrade(objects...))
	key := release.Key{Kind: "Secret", Namespace: "shop", Name: "login"}
	facts.Surroundings.Required = map[release.Key]plan.Contents{key: {Absent: true}}
	return facts
}

func lacksSomething(r *plan.Release) bool {
	return slices.ContainsFunc(r.Findings, func(f plan.Finding) bool { return f.Code == plan.CodeMissingReference })
}

func TestWhatSuppliesASecret(t *testing.T) {
	type objects = []*plan.ObjectFacts
	pre, post := hookAt("pre-upgrade"), hookAt("post-upgrade")
	app := func(others ...*plan.ObjectFacts) objects { return append(others, reader("Deployment web")) }
	mayDo := func(verb string, workload *plan.ObjectFacts) objects {
		rbac := in("rbac.authorization.k8s.io/v1")
		rule := tree{"apiGroups": []any{""}, "resources": []any{"secrets"}, "verbs": []any{verb}}
		return app(workload,
			object("Role writer", nil, tree{"rules": []any{rule}}, rbac),
			object("RoleBinding writer", nil, tree{
				"roleRef":  tree{"kind": "Role", "name": "writer"},
				"subjects": []any{tree{"kind": "ServiceAccount", "name": "runner"}},
			}, rbac))
	}
	certificate := func(secret string) objects {
		return app(object("Certificate login", nil, spec("secretName", secret), in("cert-manager.io/v1")))
	}
	token := tree{"type": "kubernetes.io/service-account-token"}

	for name, c := range map[string]struct {
		objects objects
		missing bool
	}{
		"nothing":                     {app(), true},
		"a member":                    {app(login()), false},
		"a member without the key":    {app(created("Secret login")), true},
		"a token Secret":              {app(object("Secret login", nil, token)), false},
		"a pre hook that stays":       {app(login(pre, lingering)), false},
		"a pre hook that is deleted":  {app(login(pre)), true},
		"a post hook":                 {app(login(post, lingering)), true},
		"an earlier hook":             {objects{login(pre), reader("Job migrate", pre)}, false},
		"a later hook":                {objects{reader("Job migrate", pre), login(pre)}, true},
		"its Certificate":             {certificate("login"), false},
		"another Certificate":         {certificate("other"), true},
		"an operator's resource":      {app(created("SealedSecret login", in("bitnami.com/v1alpha1"))), false},
		"a monitor":                   {app(created("ServiceMonitor login", in("monitoring.coreos.com/v1"))), true},
		"a Job that may create it":    {mayDo("create", running("Job keys", tree{}, pre)), false},
		"a Job that may only read it": {mayDo("get", running("Job keys", tree{}, pre)), true},
		"a Job that runs too late":    {mayDo("create", running("Job keys", tree{}, post)), true},
		"any operator":                {mayDo("create", running("Deployment operator", tree{})), true},
		"an operator that is told of it": {
			mayDo("create", running("Deployment operator", tree{"args": []any{"--secret=login"}})), false,
		},
	} {
		if r := build(withoutLogin(c.objects...)).Release(web); lacksSomething(r) != c.missing {
			t.Errorf("%s: want missing = %t, got %v", name, c.missing, r.Findings)
		}
	}
}

func TestOnlyANeededReleaseSuppliesASecretInTime(t *testing.T) {
	between := release.ID{Name: "between", Namespace: "shop"}
	for missing, needs := range map[bool][]release.ID{false: {between}, true: nil} {
		provider, middle, user := upgrade(login()), upgrade(), withoutLogin(reader("Deployment web"))
		provider.ID, middle.ID = db, between
		middle.Needs, user.Needs = []release.ID{db}, needs
		if r := build(provider, middle, user).Release(web); lacksSomething(r) != missing {
			t.Errorf("needing %v: got %v", needs, r.Findings)
		}
	}
}

func TestAHookThatRunsAfterAnyKindOfWaitSuppliesNothing(t *testing.T) {
	for _, options := range []release.Options{{}, {Wait: true}, {Atomic: true}, {WaitForJobs: true}, {Test: true}} {
		facts := withoutLogin(reader("Deployment web"), login(hookAt("post-upgrade"), lingering))
		facts.Policy.Options = options
		waits := options.Wait || options.Atomic || options.WaitForJobs || options.Test
		if got := lacksSomething(build(facts).Release(web)); got != waits {
			t.Errorf("%+v: got %t", options, got)
		}
	}
}
