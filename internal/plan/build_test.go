package plan_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func scaledByHand(o *plan.ObjectFacts) {
	o.Drift = []plan.Drift{{Path: plan.Replicas, Manager: "kubectl"}}
}

func TestEffects(t *testing.T) {
	fromCRDFolder := func(o *plan.ObjectFacts) { o.Role = plan.RoleCRD }
	ownsVolumes := spec("persistentVolumeClaimRetentionPolicy", tree{"whenDeleted": "Delete"})
	onDelete := tree{"spec": tree{"template": "b", "updateStrategy": tree{"type": "OnDelete"}}}
	repair := with(upgrade(updated("Deployment a", scaledByHand)), func(f *plan.Facts) { f.State = plan.Drifted })
	check(t, []verdict{
		{"a claim goes", upgrade(dropped("PersistentVolumeClaim a")), "delete, blocker data-loss", "--allow data-loss"},
		{"a namespace goes", upgrade(dropped("Namespace a")), "delete, blocker data-loss", ""},
		{"a CRD goes", upgrade(dropped("CustomResourceDefinition a")), "delete, blocker data-loss", ""},
		{"a set takes its volumes", upgrade(object("StatefulSet a", ownsVolumes, nil)), "delete, blocker data-loss", ""},
		{"a set leaves its volumes", upgrade(dropped("StatefulSet a")), "delete", ""},
		{
			"a claim is recreated", given(recreating, upgrade(updated("PersistentVolumeClaim a", immutable))),
			"recreate, blocker data-loss", "",
		},
		{
			"pods change", upgrade(object("Deployment a", spec("template", "a"), spec("template", "b"))),
			"update, note restarts-pods", "",
		},
		{"pods wait to be deleted", upgrade(object("StatefulSet a", spec("template", "a"), onDelete)), "update", ""},
		{
			"a count is reset", upgrade(updated("Deployment a", func(o *plan.ObjectFacts) { o.Autoscaled = true })),
			"update, warning resets-replicas", "to 5",
		},
		{
			"a CRD is outdated", upgrade(updated("CustomResourceDefinition a", fromCRDFolder)),
			"warning crd-outdated", "crds: update",
		},
		{
			"a CRD is updated",
			given(release.Options{CRDs: release.CRDsUpdate}, upgrade(updated("CustomResourceDefinition a", fromCRDFolder))),
			"update", "",
		},
		{
			"an API is gone",
			upgrade(object("Widget a", nil, nil, func(o *plan.ObjectFacts) { o.RemovedAPI = "example.com/v0" })),
			"warning removed-api", "example.com/v0",
		},
		{
			"drift is only reported", given(release.Options{Drift: release.DriftReport}, repair),
			"warning drift", "spec.replicas (by kubectl)",
		},
		{
			"blockers come first",
			upgrade(object("Deployment a", spec("template", "a"), spec("template", "b")), dropped("Namespace a")),
			"update, delete, blocker data-loss, note restarts-pods", "",
		},
	})
}

func TestRecord(t *testing.T) {
	after := func(status release.Status) *plan.Facts {
		return with(upgrade(), func(f *plan.Facts) { f.Head.Status, f.Head.Age = status, 5*time.Minute })
	}
	sized := func(size int) *plan.Facts {
		files := []plan.FileSize{{Name: "small", Bytes: 2 << 10}, {Name: "dump.sql", Bytes: 1200 << 10}}
		return with(upgrade(), func(f *plan.Facts) { f.Record = plan.RecordFacts{Size: size, Files: files} })
	}
	check(t, []verdict{
		{"pending", after("pending-upgrade"), "blocker pending", "pending-upgrade for 5m"},
		{"recovered", under(plan.Policy{Recover: true}, after("pending-upgrade")), "warning unfinished", "marked as failed"},
		{"failed", after(release.Failed), "note unfinished", "Revision 7 failed"},
		{"at the size limit", sized(plan.MaxRecordSize), "", ""},
		{"over the size limit", sized(plan.MaxRecordSize + 1), "blocker too-large", "dump.sql (1200 KiB), small (2 KiB)"},
		{"nothing else changes", with(upgrade(), func(f *plan.Facts) { f.Chart.To = f.Chart.From }), "note record-only", ""},
	})
}

func TestActionAndRevision(t *testing.T) {
	tests := []struct {
		state    plan.State
		want     plan.Action
		objects  []*plan.ObjectFacts
		revision int
	}{
		{plan.Outdated, plan.Upgrade, nil, 8},
		{plan.ToRevert, plan.Rollback, nil, 8},
		{plan.Unwanted, plan.Uninstall, nil, 0},
		{plan.Drifted, plan.Repair, []*plan.ObjectFacts{created("Service a")}, 7},
		{plan.InSync, plan.None, []*plan.ObjectFacts{object("Service a", tree{}, tree{})}, 7},
	}
	for _, tt := range tests {
		got := build(with(upgrade(tt.objects...), func(f *plan.Facts) { f.State = tt.state })).Releases[0]
		if got.Action != tt.want || got.Revision != (plan.Revision{From: 7, To: tt.revision}) {
			t.Errorf("got %s %+v, want %s to revision %d", got.Action, got.Revision, tt.want, tt.revision)
		}
	}
}

func TestConfirmationLiftsOnlyDataLoss(t *testing.T) {
	loses := build(upgrade(dropped("Namespace a"))).Release(web)
	if !loses.LosesData() || loses.Obstacle() != nil {
		t.Errorf("LosesData = %t, Obstacle = %v", loses.LosesData(), loses.Obstacle())
	}
	got := build(upgrade(dropped("Namespace a"), updated("Service a", noRight))).Release(web).Obstacle()
	if got == nil || got.Code != plan.CodeForbidden {
		t.Errorf("Obstacle = %v, want forbidden", got)
	}
}

func TestAllowanceExplainsMistakes(t *testing.T) {
	for text, want := range map[string]string{"dataloss": "Did you mean data-loss?", "pending": "--recover"} {
		if err := plan.CheckAllowance(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestUnexplained(t *testing.T) {
	file := func(text string) tree { return tree{"data": tree{"file": text}} }
	tests := []struct {
		name                  string
		stored, first, second tree
		want                  int
	}{
		{"a random value", file("a"), file("b"), file("c"), 0},
		{"a steady value", file("a"), file("b"), file("b"), 1},
		{"a random line", file("x\na"), file("x\nb"), file("x\nc"), 0},
		{"an edit beside a random line", file("x\na"), file("y\nb"), file("y\nc"), 1},
		{"a random key", tree{"a": "x"}, tree{"b": "x"}, tree{"c": "x"}, 0},
	}
	for _, tt := range tests {
		if got := plan.Unexplained(diff.Trees(tt.stored, tt.first), diff.Trees(tt.first, tt.second)); len(got) != tt.want {
			t.Errorf("%s: got %v, want %d changes", tt.name, got, tt.want)
		}
	}
}

func TestLedgerKeepsTheLastWordOnEachRelease(t *testing.T) {
	var ledger plan.Ledger
	for _, event := range []plan.Event{
		{ID: db, Stage: plan.Started}, {ID: db, Stage: plan.Applied},
		{ID: web, Stage: plan.Started}, {ID: web, Stage: plan.Working},
	} {
		ledger.Note(event)
	}
	want := plan.Outcome{{ID: db, Stage: plan.Applied}, {ID: web, Stage: plan.Started}}
	if d := cmp.Diff(want, ledger.Outcome()); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}
