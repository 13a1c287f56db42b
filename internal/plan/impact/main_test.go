package impact

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/test/proptest"
)

func TestMain(m *testing.M) {
	proptest.Seed()
	m.Run()
}

var groups = map[string]string{
	"apps": "Deployment StatefulSet DaemonSet", "batch": "Job CronJob", "autoscaling": "HorizontalPodAutoscaler",
	rbacGroup: "Role ClusterRole RoleBinding ClusterRoleBinding", gatewayGroup: "Gateway HTTPRoute",
	"networking.k8s.io": "Ingress NetworkPolicy", "apiextensions.k8s.io": "CustomResourceDefinition",
	"admissionregistration.k8s.io": "ValidatingWebhookConfiguration", "apiregistration.k8s.io": "APIService",
	"example.com": "Prometheus",
}

// objects are written as in "Service web: {spec: {}}", by their titles. A title may end in "hook".
type objects []string

func releaseOf(t *testing.T, was, is objects) Release {
	t.Helper()
	r, places := Release{Namespace: "shop", Install: was == nil}, map[string]int{}
	for s, all := range []objects{was, is} {
		for _, text := range all {
			title, body, _ := strings.Cut(text, ": ")
			fields := map[string]any{}
			if err := yaml.Unmarshal([]byte(body), &fields); err != nil {
				t.Fatalf("%s: %v", title, err)
			}
			if _, known := places[title]; !known {
				words := strings.Fields(title)
				o := Object{Ref: release.Ref{APIVersion: "v1", Kind: words[0], Name: words[1]}, Hook: len(words) > 2}
				for group, kinds := range groups {
					if strings.Contains(" "+kinds+" ", " "+o.Kind+" ") {
						o.APIVersion = group + "/v1"
					}
				}
				places[title], r.Objects = len(r.Objects), append(r.Objects, o)
			}
			o := &r.Objects[places[title]]
			*[]*map[string]any{&o.Before, &o.After}[s] = fields
		}
	}
	for i, o := range r.Objects {
		from, _ := templateField.In(o.Before)
		to, _ := templateField.In(o.After)
		r.Objects[i].NewTemplate = !diff.Equal(from, to)
	}
	return r
}

// An example is a change and its lines, of which a warning starts with "! ". With no was, it is an install.
type example struct {
	name    string
	was, is objects
	// both is what stays as it is.
	both objects
	want []string
}

func linesOf(items []Item, topics ...Topic) (lines []string) {
	for _, item := range items {
		for _, topic := range topics {
			if item.Topic == topic {
				lines = append(lines, map[bool]string{true: "! "}[item.Warning]+item.Message)
			}
		}
	}
	return lines
}

func check(t *testing.T, topic Topic, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			r := releaseOf(t, append(e.was, e.both...), append(e.is, e.both...))
			if d := cmp.Diff(e.want, linesOf(Of(r, &mask.Set{}), topic)); d != "" {
				t.Errorf("(-want +got):\n%s", d)
			}
			for i := range r.Objects {
				r.Objects[i].Before, r.Objects[i].NewTemplate = r.Objects[i].After, false
			}
			if items := Of(r, &mask.Set{}); items != nil {
				t.Errorf("no change gives %q", linesOf(items, Topics...))
			}
		})
	}
}

func one(object string) objects { return objects{object} }

// workload returns one whose pods have the label app: NAME.
func workload(title, spec, pod string) string {
	if spec != "" {
		spec += ", "
	}
	labels := "{labels: {app: " + strings.Fields(title)[1] + "}}"
	return title + ": {spec: {" + spec + "template: {metadata: " + labels + ", spec: {" + pod + "}}}}"
}
