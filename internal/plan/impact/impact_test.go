package impact

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

// sample returns the objects of one application, on which most rules have something to say.
func sample(name string) objects {
	return objects{
		workload("Deployment "+name, "replicas: 2", "hostNetwork: true, containers: [{name: a, ports: [{containerPort: 1}], "+
			"resources: {requests: {cpu: 1}}}]"),
		role("Role "+name, "get secrets,"+name), bound("RoleBinding "+name, "Role "+name, name),
		"Service " + name + ": {spec: {type: NodePort, selector: {app: " + name + "}, ports: [{port: 1}]}}",
		"Ingress " + name + ": {spec: {rules: [{host: " + name + "}]}}",
		"HTTPRoute " + name + ": {spec: {hostnames: [" + name + "], rules: [{backendRefs: [{name: a}]}]}}",
		"NetworkPolicy " + name + ": {spec: {podSelector: {matchLabels: {app: " + name + "}}, ingress: [{from: [{}]}]}}",
		"ValidatingWebhookConfiguration " + name + ": {webhooks: [{name: a, rules: [{operations: ['*'], " +
			"apiGroups: [a], resources: [b]}]}]}",
	}
}

func TestItemsAreInOrderAndLeadToTheirChange(t *testing.T) {
	was := objects{workload("StatefulSet db", "", "containers: [{name: a}]"), role("Role r", "get pods")}
	is := objects{
		workload("StatefulSet db", "", "containers: [{name: a, securityContext: {privileged: true}}]"),
		role("Role r", "get pods,nodes,secrets"),
	}
	var got []string
	for _, item := range Of(releaseOf(t, was, is), &mask.Set{}) {
		got = append(got, fmt.Sprint(item.Topic, " ", item.Object, " ", item.Path))
	}
	want := []string{
		"rights Role r rules",
		"privileges StatefulSet db spec.template.spec.containers[name=a].securityContext.privileged",
		"rights Role r rules", "downtime StatefulSet db spec.template", "restarts StatefulSet db spec.template",
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestSecretsAreMasked(t *testing.T) {
	const secret = "x7-kq-93-zr-w1"
	secrets := &mask.Set{}
	secrets.Add(secret)
	items := Of(releaseOf(t, objects{}, slices.Concat(sample(secret), sample("x7-kq-93-zr-other"))), secrets)
	var text string
	for _, item := range items {
		text += fmt.Sprintln(item.Message, item.Object, item.Path)
	}
	if strings.Contains(text, "w1") || !strings.Contains(text, mask.Hidden) {
		t.Errorf("the secret shows, or nothing stands for it:\n%s", text)
	}
}

func TestWorkIsLinear(t *testing.T) {
	allocations := func(applications int) float64 {
		var was, is objects
		for i := range applications {
			was, is = append(was, sample(fmt.Sprint("a", i))...), append(is, sample(fmt.Sprint("a", i+applications/2))...)
		}
		r := releaseOf(t, was, is)
		return testing.AllocsPerRun(1, func() { Of(r, &mask.Set{}) })
	}
	if few, many := allocations(20), allocations(200); many > 11*few {
		t.Errorf("ten times the objects take %.1f times the allocations", many/few)
	}
}

// A plan shows objects that the server refuses too.
func TestMalformedObjectsGivePlainLines(t *testing.T) {
	junk := rapid.SampledFrom([]any{nil, "", "a\n\x1bb", int64(-1), true, []any{nil, "a"}, map[string]any{}})
	var spoil func(t *rapid.T, tree any) any
	spoil = func(t *rapid.T, tree any) any {
		if rapid.IntRange(0, 11).Draw(t, "spoil") == 5 {
			return junk.Draw(t, "junk")
		}
		switch tree := tree.(type) {
		case map[string]any:
			fields := map[string]any{}
			for _, key := range slices.Sorted(maps.Keys(tree)) {
				fields[key] = spoil(t, tree[key])
			}
			return fields
		case []any:
			var items []any
			for _, item := range tree {
				items = append(items, spoil(t, item))
			}
			return items
		default:
			return tree
		}
	}
	whole := releaseOf(t, sample("web"), sample("web"))
	rapid.Check(t, func(t *rapid.T) {
		r := whole
		r.Objects = slices.Clone(r.Objects)
		for i, o := range r.Objects {
			r.Objects[i].Before, _ = spoil(t, o.Before).(map[string]any)
			r.Objects[i].After, _ = spoil(t, o.After).(map[string]any)
		}
		items := Of(r, &mask.Set{})
		if d := cmp.Diff(items, Of(r, &mask.Set{})); d != "" {
			t.Fatalf("the same objects give other lines:\n%s", d)
		}
		for _, item := range items {
			if strings.ContainsAny(item.Message, "\n\x1b") {
				t.Fatalf("%q is not one plain line", item.Message)
			}
		}
	})
}
