package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// document returns an object, named as in "Service web", of a template named after its kind.
func document(title string, body tree) release.Document {
	o := object(title, nil, body)
	o.Desired["metadata"] = tree{"name": o.Name}
	return release.Document{Ref: o.Ref, Template: o.Kind + ".yaml", Object: o.Desired}
}

func compare(from, to *release.Revision, sensitive []diff.Path) plan.Release {
	side := func(r *release.Revision) plan.Side {
		return plan.Side{Name: "a side", Releases: []*plan.Snapshot{{ID: web, Revision: *r, Sensitive: sensitive}}}
	}
	return plan.Comparison(side(from), side(to), false, &mask.Set{}).Releases[0]
}

func TestCompareShowsWhatDiffers(t *testing.T) {
	from := &release.Revision{
		Number: 3, Chart: release.ChartVersion{Name: "old", Version: "1.0.0"}, Values: tree{"tag": "1", "same": "1"},
		Members: []release.Document{
			document("ConfigMap same", data("1")), document("ConfigMap changed", data("1")),
			document("Service gone", tree{}), document("Widget w-abc", data("1")),
		},
		Hooks: []release.Document{document("Job migrate", spec("image", "1"))},
	}
	to := &release.Revision{
		Number: 5, Chart: release.ChartVersion{Name: "web", Version: "2.0.0"}, Values: tree{"tag": "2", "same": "1"},
		Members: []release.Document{
			document("ConfigMap changed", data("2")), document("ConfigMap same", data("1")),
			document("Pod new", tree{}), document("Widget w-xyz", data("1")),
		},
		Hooks: []release.Document{document("Job migrate", spec("image", "2"))},
	}
	compared := compare(from, to, nil)

	var got []string
	for _, f := range compared.Values {
		got = append(got, fmt.Sprintf("value %s: %v → %v", f.Path, f.From, f.To))
	}
	for _, o := range compared.Objects {
		line := fmt.Sprintf("%s %s %s", o.Action, o.Kind, o.Name)
		if o.Action == plan.Update || o.Action == plan.Recreate {
			for _, f := range o.Fields {
				line += fmt.Sprintf(", %s: %v → %v", f.Path, f.From, f.To)
			}
		}
		got = append(got, line)
	}
	want := []string{
		"value tag: 1 → 2",
		"update ConfigMap changed, data.seed: 1 → 2",
		"create Pod new",
		"recreate Widget w-xyz, metadata.name: w-abc → w-xyz", // Another name is paired by its template.
		"update Job migrate, spec.image: 1 → 2",
		"delete Service gone",
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
	chart := plan.Chart{Name: "web", FromName: "old", From: "1.0.0", To: "2.0.0"}
	if compared.Chart != chart || compared.Revision != (plan.Revision{From: 3, To: 5}) {
		t.Errorf("got %+v and %+v", compared.Chart, compared.Revision)
	}
	if same := compare(to, to, nil); len(same.Values)+len(same.Objects) > 0 {
		t.Errorf("a revision differs from itself: %s", encode(t, same))
	}
}

func TestCompareMasksSecrets(t *testing.T) {
	sensitive := []diff.Path{diff.Fields("data")}
	origins := map[string]func(r *release.Revision, secret string){
		"declared": func(r *release.Revision, secret string) { r.Values = data(secret) },
		"named":    func(r *release.Revision, secret string) { r.Values = tree{"token": secret} },
		"only in a Secret": func(r *release.Revision, secret string) {
			r.Members = append(r.Members, document("Secret s", data(b64(secret))))
		},
		"only in a hook's Secret": func(r *release.Revision, secret string) {
			r.Hooks = append(r.Hooks, document("Secret s", data(b64(secret))))
		},
	}
	places := map[string]func(secret string) release.Document{
		"a ConfigMap": func(s string) release.Document { return document("ConfigMap a", data(s)) },
		"base64":      func(s string) release.Document { return document("Widget a", spec("blob", b64(s))) },
		"a key":       func(s string) release.Document { return document("Widget a", spec(s, "admin")) },
		"a name":      func(s string) release.Document { return document("Widget a-"+s, data("1")) },
		"an object that comes or goes": func(s string) release.Document {
			return document(map[string]string{oldSecret: "Pod a", newSecret: "Job a"}[s], data(s))
		},
	}
	for origin, plant := range origins {
		for place, holding := range places {
			t.Run(origin+" in "+place, func(t *testing.T) {
				from := &release.Revision{Members: []release.Document{holding(oldSecret)}}
				to := &release.Revision{Members: []release.Document{holding(newSecret)}}
				plant(from, oldSecret)
				plant(to, newSecret)
				got := encode(t, compare(from, to, sensitive))
				for _, secret := range []string{oldSecret, newSecret, b64(oldSecret), b64(newSecret)} {
					if strings.Contains(got, secret) {
						t.Fatalf("%s is in %s", secret, got)
					}
				}
				if !strings.Contains(got, `"sensitive":true`) {
					t.Errorf("no masked change is in %s", got)
				}
			})
		}
	}
}
