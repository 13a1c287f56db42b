package plan_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

const oldSecret, newSecret = "Zx81kQ0pLm42", "Hq77vB3nWs90"

func b64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func data(text string) tree { return tree{"data": tree{"seed": text}} }

func TestSecretReachesNoPartOfThePlan(t *testing.T) {
	origins := map[string]func(*plan.Facts){
		"declared": func(f *plan.Facts) {
			f.OldValues, f.NewValues, f.Sensitive = data(oldSecret), data(newSecret), []diff.Path{diff.Fields("data")}
		},
		"named": func(f *plan.Facts) { f.OldValues, f.NewValues = tree{"token": oldSecret}, tree{"token": newSecret} },
		"landed": func(f *plan.Facts) {
			f.OldValues, f.NewValues = data(oldSecret), data(newSecret)
			f.Objects = append(f.Objects, object("Secret s", data(b64("a "+oldSecret)), data(b64("a "+newSecret))))
		},
		"only in a Secret": func(f *plan.Facts) {
			f.Objects = append(f.Objects, object("Secret s", data(b64(oldSecret)), data(b64(newSecret))))
		},
	}
	moving := func(title string, body func(string) tree, options ...option) func() *plan.Facts {
		return func() *plan.Facts { return upgrade(object(title, body(oldSecret), body(newSecret), options...)) }
	}
	places := map[string]func() *plan.Facts{
		"a ConfigMap": moving("ConfigMap a", data),
		"a hook":      moving("Job a", data, hookAt("pre-upgrade")),
		"base64":      moving("Widget a", func(s string) tree { return spec("blob", b64(s)) }),
		"a variable": moving("Pod a", func(s string) tree {
			return spec("env", []any{tree{"name": "A", "value": s}})
		}),
		"a URL":             moving("Widget a", func(s string) tree { return spec("url", "https://h.example/"+s+"/x") }),
		"a field named key": moving("Widget a", func(s string) tree { return spec("key", s) }),
		"a key":             moving("Widget a", func(s string) tree { return spec(s, "admin") }),
		"an item's name":    moving("Widget a", func(s string) tree { return spec("users", []any{tree{"name": s}}) }),
		"a refusal": func() *plan.Facts {
			return upgrade(created("Pod a", refused("Invalid", "bad value "+newSecret)))
		},
		"a deferral": func() *plan.Facts {
			return with(upgrade(), func(f *plan.Facts) { f.State, f.DeferredBy = plan.Waiting, "no "+newSecret })
		},
	}
	for origin, plant := range origins {
		for place, facts := range places {
			t.Run(origin+" in "+place, func(t *testing.T) {
				got := encode(t, build(with(facts(), plant)))
				for _, secret := range []string{oldSecret, newSecret, b64(oldSecret), b64(newSecret)} {
					if strings.Contains(got, secret) {
						t.Fatalf("%s is in %s", secret, got)
					}
				}
			})
		}
	}
}

func TestWeakPasswordLeavesThePlanReadable(t *testing.T) {
	from, to := spec("template", tree{"image": "postgres:15"}), spec("template", tree{"image": "postgres:16"})
	facts := upgrade(object("StatefulSet postgres", from, to))
	facts.NewValues = tree{"password": "postgres", "token": "1"}
	got := encode(t, build(facts))
	for _, want := range []string{`"name":"postgres"`, `"to":"postgres:16"`, "StatefulSet postgres will replace"} {
		if !strings.Contains(got, want) {
			t.Errorf("%s is not in %s", want, got)
		}
	}
}

func rendered(title, stored, first, second string) *plan.Facts {
	return upgrade(object(title, data(stored), data(first), func(o *plan.ObjectFacts) {
		o.Generated = diff.Trees(data(first), data(second))
	}))
}

func TestGeneratedSecretRotates(t *testing.T) {
	facts := rendered("Secret a", b64(oldSecret), b64(newSecret), b64("other"))
	check(t, []verdict{{"rotation", facts, "update, warning rotates-secret", "for seed"}})
}

func TestChanceLeavesNoTraceInThePlan(t *testing.T) {
	first := build(rendered("ConfigMap a", "x\n0", "y\n1", "y\n2"))
	second := build(rendered("ConfigMap a", "x\n0", "y\n3", "y\n4"))
	if a, b := encode(t, first), encode(t, second); a != b {
		t.Errorf("the plans differ:\n%s\n%s", a, b)
	}
	if field := first.Releases[0].Objects[0].Fields[0]; !field.Generated || field.To != "y\n"+plan.GeneratedText {
		t.Errorf("got %+v, want the edit beside the generated line", field)
	}
}
