package impact

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// role takes rules as in "get,list pods,services apps".
func role(title string, rules ...string) string {
	for i, text := range rules {
		words := append(strings.Fields(text), "", "")
		list := func(text string) string { return `["` + strings.ReplaceAll(text, ",", `","`) + `"]` }
		rules[i] = fmt.Sprintf("{verbs: %s, resources: %s, apiGroups: %s}", list(words[0]), list(words[1]), list(words[2]))
	}
	return title + ": {rules: [" + strings.Join(rules, ", ") + "]}"
}

func bound(title, role string, accounts ...string) string {
	kind, name, _ := strings.Cut(role, " ")
	for i, account := range accounts {
		accounts[i] = "{kind: ServiceAccount, namespace: shop, name: " + account + "}"
	}
	return fmt.Sprintf("%s: {roleRef: {kind: %s, name: %s}, subjects: [%s]}",
		title, kind, name, strings.Join(accounts, ", "))
}

func TestRights(t *testing.T) {
	global, local := bound("ClusterRoleBinding b", "ClusterRole r", "web"), bound("RoleBinding b", "ClusterRole r", "web")
	pods := role("ClusterRole r", "get pods")
	check(t, Rights, []example{
		{name: "split and reordered", both: one(global),
			was: one(role("ClusterRole r", "get,list pods,services")),
			is:  one(role("ClusterRole r", "list services,pods", "get services", "get pods"))},
		{name: "renamed", was: objects{pods, global},
			is: objects{role("ClusterRole s", "get pods"), bound("ClusterRoleBinding c", "ClusterRole s", "web")}},
		{name: "Secrets come first", both: one(global), was: one(role("ClusterRole r", "get nodes")),
			is: one(role("ClusterRole r", "list,get jobs,cronjobs batch", "get secrets", "create pods/exec")),
			want: []string{
				"! ServiceAccount web gains cluster-wide: create on pods/exec; get on secrets.",
				"! ServiceAccount web gains cluster-wide: get/list on {cronjobs,jobs}.batch.",
				"ServiceAccount web loses cluster-wide: get on nodes.",
			}},
		{name: "a wildcard loses nothing", both: one(global), was: one(pods), is: one(role("ClusterRole r", "* * *")),
			want: []string{"! ServiceAccount web gains cluster-wide: all verbs (*) on everything (*.*)."}},
		{name: "wider scope", both: one(pods), was: one(local), is: one(global),
			want: []string{"! ServiceAccount web gains cluster-wide, by a new binding: get on pods."}},
		{name: "narrower scope", both: one(pods), was: one(global), is: one(local),
			want: []string{"ServiceAccount web loses cluster-wide: get on pods."}},
		{name: "subjects share a line", both: one(bound("RoleBinding b", "Role r", "a", "b")),
			was: one(role("Role r")), is: one(role("Role r", "update deployments/scale apps")),
			want: []string{"! ServiceAccounts a, b gain in namespace shop: update on deployments.apps/scale."}},
		{name: "narrowed to a name", both: one(global), was: one(pods),
			is:   one(`ClusterRole r: {rules: [{verbs: [get], apiGroups: [""], resources: [pods], resourceNames: [a]}]}`),
			want: []string{"ServiceAccount web loses cluster-wide: get on pods, except for some by name."}},
		{name: "URLs", both: one(global),
			was:  one(`ClusterRole r: {rules: [{verbs: [get], nonResourceURLs: ["/debug/*"]}]}`),
			is:   one(`ClusterRole r: {rules: [{verbs: [get], nonResourceURLs: ["/debug/*", /debug/a, /metrics]}]}`),
			want: []string{"! ServiceAccount web gains cluster-wide: get on URL /metrics."}},
		{name: "roles from outside", was: one(bound("RoleBinding b", "ClusterRole view", "web")),
			is: one("ClusterRoleBinding c: {roleRef: {kind: ClusterRole, name: cluster-admin}, " +
				"subjects: [{kind: Group, name: 'system:authenticated'}]}"),
			want: []string{
				"! Group system:authenticated is newly bound to ClusterRole cluster-admin cluster-wide.",
				"ServiceAccount web is no longer bound to ClusterRole view in namespace shop.",
			}},
		{name: "a role that nothing here binds", was: one(pods), is: one(role("ClusterRole r", "get,delete pods")),
			want: []string{"! ClusterRole r gains: delete on pods."}},
		{name: "an aggregation label", was: one(pods),
			is: one(strings.Replace(pods, "{",
				"{metadata: {labels: {rbac.authorization.k8s.io/aggregate-to-view: 'true'}}, ", 1)),
			want: []string{"! Aggregated ClusterRole view gains: get on pods."}},
		{name: "an aggregation rule", was: objects{},
			is:   one("ClusterRole r: {aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}}"),
			want: []string{"! ClusterRole r gains the rights of ClusterRoles with a=b."}},
		{name: "what a hook had is news for good", was: objects{pods, bound("RoleBinding h hook", "ClusterRole r", "web")},
			is:   objects{pods, local},
			want: []string{"! ServiceAccount web gains in namespace shop, by a new binding: get on pods."}},
		{name: "an install cuts only what is ordinary",
			is: objects{global, role("ClusterRole r", "get,list,watch secrets,nodes,services,endpoints,configmaps",
				"create,update,patch,delete events,pods,limitranges,namespaces")},
			want: []string{
				"! ServiceAccount web gains cluster-wide: get/list/watch on secrets.",
				"! ServiceAccount web gains cluster-wide: writing pods, events and 2 more; " +
					"reading configmaps, endpoints and 2 more.",
			}},
		{name: "another account", was: one(workload("Deployment web", "", "containers: []")),
			is:   one(workload("Deployment web", "", "containers: [], serviceAccountName: admin")),
			want: []string{"! Deployment web runs as ServiceAccount admin, and no longer as default."}},
	})
}

func TestRulesThatMultiplyAreNotExpanded(t *testing.T) {
	var words []string
	for i := range 100 {
		words = append(words, fmt.Sprint("w", i))
	}
	many := strings.Join(words, ",")
	check(t, Rights, []example{{
		name: "a million grants", was: objects{}, is: one(role("Role r", many+" "+many+" "+many)),
		want: []string{"! Role r has too many rules to sum up: read the diff."},
	}})
}

// allows is the authorizer's way to read rules, for a request without wildcards.
func allows(rules []rule, g grant) bool {
	has := func(list []string, word string) bool {
		return slices.Contains(list, word) || slices.Contains(list, "*")
	}
	return slices.ContainsFunc(rules, func(r rule) bool {
		_, sub, isSub := strings.Cut(g.resource, "/")
		return has(r.verbs, g.verb) && has(r.groups, g.group) &&
			(has(r.resources, g.resource) || isSub && slices.Contains(r.resources, "*/"+sub)) &&
			(len(r.names) == 0 || slices.Contains(r.names, g.name))
	})
}

func TestGainedGrantsAreWhatTheAuthorizerNewlyAllows(t *testing.T) {
	some := func(least int, words ...string) *rapid.Generator[[]string] {
		return rapid.SliceOfN(rapid.SampledFrom(words), least, 2)
	}
	rules := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) rule {
		return rule{
			verbs: some(1, "get", "list", "*").Draw(t, "verbs"), groups: some(1, "", "apps", "*").Draw(t, "groups"),
			resources: some(1, "pods", "pods/exec", "jobs", "*/exec", "*").Draw(t, "resources"),
			names:     some(0, "a", "b").Draw(t, "names"),
		}
	}), 0, 4)
	expand := func(rules ...rule) grants {
		all, a := grants{}, &analysis{budget: maxSteps}
		for _, r := range rules {
			a.expand(all, r, &pair{})
		}
		return all
	}
	asRule := func(g grant) rule {
		return rule{
			verbs: []string{g.verb}, groups: []string{g.group}, resources: []string{g.resource}, names: strings.Fields(g.name),
		}
	}
	// Each list has a word that no rule names, which only a wildcard allows.
	requests := expand(rule{
		verbs: []string{"get", "list", "other"}, groups: []string{"", "apps", "other"}, names: []string{"a", "b", "other"},
		resources: []string{"pods", "pods/exec", "jobs", "other/exec", "other"},
	})
	rapid.Check(t, func(t *rapid.T) {
		was, is := rules.Draw(t, "was"), rules.Draw(t, "is")
		var gained, split []rule
		for _, g := range expand(is...).beyond(expand(was...)) {
			gained = append(gained, asRule(g))
		}
		needed := make([]bool, len(gained))
		for request := range requests {
			isNew := allows(is, request) && !allows(was, request)
			if told := allows(gained, request); isNew && !told || told && !allows(is, request) {
				t.Fatalf("%v: new is %t, and told is %t", request, isNew, told)
			}
			for i := range gained {
				needed[i] = needed[i] || isNew && allows(gained[i:i+1], request)
			}
		}
		if i := slices.Index(needed, false); i >= 0 {
			t.Fatalf("%v allows nothing new", gained[i])
		}
		for g := range expand(is...) {
			split = append(split, asRule(g))
		}
		parts, whole := expand(split...), expand(is...)
		if rest := slices.Concat(parts.beyond(whole), whole.beyond(parts)); len(rest) > 0 {
			t.Fatalf("splitting the rules changes %v", rest)
		}
	})
}
