package report_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// updated returns an object, named as in "Service web", with the given changes.
func updated(title string, from, to tree) plan.Object {
	kind, name, _ := strings.Cut(title, " ")
	return plan.Object{Ref: release.Ref{Kind: kind, Name: name}, Action: plan.Update, Fields: fields(from, to)}
}

func labelled(chart string, spec tree) tree {
	return tree{"metadata": tree{"labels": tree{"chart": chart}}, "spec": spec}
}

func wantText(t *testing.T, rows []report.Row, want string) {
	t.Helper()
	if d := cmp.Diff(strings.TrimPrefix(want, "\n"), text(t, rows)); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestObjects(t *testing.T) {
	relabelled := func(title, to string) plan.Object { return updated(title, labelled("v1", nil), labelled(to, nil)) }
	scaled := func(title string) plan.Object { return updated(title, tree{"replicas": 1.0}, tree{"replicas": 2.0}) }
	drifted := relabelled("Service b", "v2")
	drifted.Fields[0].Drift = true
	tests := []struct {
		name    string
		objects []plan.Object
		want    string
	}{
		{"a shared label shows once", []plan.Object{
			relabelled("Service a", "v2"),
			updated("Service b", labelled("v1", tree{"port": 1.0}), labelled("v2", tree{"port": 2.0})),
		}, `
~ In several objects
    labels:
-     chart: v1
+     chart: v2   # in 2 objects
    ⋯ 2 objects, 1 with no other change
~ Service b  update
    spec:
-     port: 1
+     port: 2
`},
		{"another value is no repeat", []plan.Object{relabelled("Service a", "v2"), relabelled("Service b", "v3")}, `
~ Service a  update
    metadata.labels:
-     chart: v1
+     chart: v2
~ Service b  update
    metadata.labels:
-     chart: v1
+     chart: v3
`},
		{"drift is no repeat", []plan.Object{relabelled("Service a", "v2"), drifted}, `
~ Service a  update
    metadata.labels:
-     chart: v1
+     chart: v2
~ Service b  update
    metadata.labels:
-     chart: v1
+     chart: v2   # drift
`},
		{"other fields stay in their place", []plan.Object{scaled("Widget a"), scaled("Widget b")}, `
~ Widget a  update
-   replicas: 1
+   replicas: 2
~ Widget b  update
-   replicas: 1
+   replicas: 2
`},
		{"a very long line is folded", []plan.Object{
			updated("ConfigMap a", tree{"json": "x"}, tree{"json": strings.Repeat("x", 3000)}),
		}, `
~ ConfigMap a  update
~   json:  ⋯ 2 lines of up to 3 kB
`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { wantText(t, report.Objects(&plan.Release{Objects: tt.objects}), tt.want) })
	}
}

func TestFullShowsWhatRepeatsAndLongLinesFold(t *testing.T) {
	long := strings.Repeat("x", 3000)
	p := &plan.Plan{Releases: []plan.Release{{Action: plan.Upgrade, Objects: []plan.Object{
		updated("Service a", labelled("v1", nil), labelled("v2", nil)),
		updated("Service b", labelled("v1", tree{"json": "x"}), labelled("v2", tree{"json": long})),
	}}}}
	folded, full := printPlan(t, plain, p), printPlan(t, report.Printer{Theme: plain.Theme, Detail: report.Full}, p)
	for _, part := range []string{"Service a", long} {
		if strings.Contains(folded, part) || !strings.Contains(full, part) {
			t.Errorf("%.20q should show with --full alone:\n%s\n%s", part, folded, full)
		}
	}
}

func TestHooks(t *testing.T) {
	hook := func(name string, from, to tree) plan.Hook {
		return plan.Hook{Kind: "Job", Name: name, Event: "pre-upgrade", Fields: fields(from, to)}
	}
	wantText(t, report.Hooks(&plan.Release{Action: plan.Upgrade, Hooks: []plan.Hook{
		hook("same", nil, nil),
		hook("added", nil, labelled("v2", tree{"x": 1.0})),
		hook("relabelled", labelled("v1", nil), labelled("v2", nil)),
		hook("edited", labelled("v1", tree{}), labelled("v1", tree{"x": 1.0})),
	}}), `
» Job same  pre-upgrade
» Job added  pre-upgrade  ⋯ 5 lines   # new
» Job relabelled  pre-upgrade  ⋯ 3 lines   # only labels change
» Job edited  pre-upgrade
    spec:
+     x: 1
`)
}

func TestImages(t *testing.T) {
	running := func(image string) tree {
		return tree{"containers": []any{tree{"name": "app", "image": image}}}
	}
	moves := func(title, from, to string) plan.Object { return updated(title, running(from), running(to)) }
	migrate := plan.Hook{Name: "migrate", Fields: fields(running("db:1"), running("db:2"))}
	created := updated("Pod a", nil, running("web:1"))
	of := func(objects ...plan.Object) plan.Release { return plan.Release{Objects: objects} }
	tests := []struct {
		name    string
		release plan.Release
		want    string
	}{
		{"a tag", of(moves("Pod a", "corp/web:1", "corp/web:2")), "~ corp/web:1 → 2 (major)   # a\n"},
		{
			"a port is no tag", of(moves("Pod a", "corp:5000/web", "corp:5000/api")),
			"~ corp:5000/web → corp:5000/api   # a\n",
		},
		{
			"two kinds of one name", of(moves("Pod a", "web:1", "web:2"), moves("Job a", "web:1", "web:2")),
			"~ web:1 → 2 (major)   # in 2 objects\n",
		},
		{"a new container", of(created), "+ web:1   # a\n"},
		{"a removed container", of(updated("Pod a", running("web:1"), nil)), "- web:1   # a\n"},
		{"a hook", plan.Release{Hooks: []plan.Hook{migrate}}, "~ db:1 → 2 (major)   # migrate\n"},
		{"a first install", plan.Release{Action: plan.Install, Objects: []plan.Object{created}}, ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { wantText(t, report.Images(&tt.release), tt.want) })
	}
}

func TestTallyAddsUp(t *testing.T) {
	releases := []plan.Release{
		{Action: plan.None}, {Action: plan.Upgrade, Blocked: true}, {Action: plan.Upgrade}, {Action: plan.Install},
	}
	const want = "1 install, 2 upgrade (1 blocked), 1 unchanged"
	if got := plain.Theme.Paint(report.Tally(releases)...); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
