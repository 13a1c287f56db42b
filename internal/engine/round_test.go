package engine

import (
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/engine/apply"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func work(name string, action plan.Action, needs ...string) *apply.Work {
	w := &apply.Work{}
	w.Name, w.Action = name, action
	w.Head.Revision, w.Head.Status = 3, release.Deployed
	for _, need := range needs {
		w.Needs = append(w.Needs, release.ID{Name: need})
	}
	return w
}

// undoing makes work part of an undo, which finds its release in a status.
func undoing(w *apply.Work, found release.Status) *apply.Work {
	w.Consent.Undo, w.Head.Status = &plan.Footprint{}, found
	return w
}

func TestPredecessors(t *testing.T) {
	tests := []struct {
		name string
		all  []*apply.Work
		want string
	}{
		{"no needs", []*apply.Work{work("db", plan.Install), work("web", plan.Install)}, ""},
		{"a need that is not in the run", []*apply.Work{work("web", plan.Install, "db")}, ""},
		{
			"what is needed comes first",
			[]*apply.Work{work("db", plan.Repair), work("api", plan.Upgrade, "db"), work("web", plan.Deferred, "api", "db")},
			"api after db, web after db, web after api",
		},
		{
			"so it does in a revert",
			[]*apply.Work{work("db", plan.Rollback), work("web", plan.Rollback, "db")},
			"web after db",
		},
		{
			"what is needed goes last",
			[]*apply.Work{work("db", plan.Uninstall), work("web", plan.Uninstall, "db")},
			"db after web",
		},
		{
			"a removal does not wait for what stays",
			[]*apply.Work{work("db", plan.Upgrade), work("web", plan.Uninstall, "db")},
			"",
		},
		{
			"what stays does not wait for a removal",
			[]*apply.Work{work("db", plan.Uninstall), work("web", plan.Upgrade, "db")},
			"",
		},
		{
			"an undo goes last first",
			[]*apply.Work{
				undoing(work("db", plan.Rollback), release.Deployed),
				undoing(work("api", plan.Uninstall, "db"), release.Deployed),
				undoing(work("web", plan.Rollback, "api", "db"), release.Failed),
			},
			"db after api, db after web, api after web",
		},
		{
			"an undo brings back what is needed first",
			[]*apply.Work{
				undoing(work("db", plan.Rollback), release.Uninstalled),
				undoing(work("web", plan.Rollback, "db"), release.Uninstalled),
			},
			"web after db",
		},
	}
	for _, tt := range tests {
		var waits []string
		for _, w := range tt.all {
			for _, id := range predecessors(w, tt.all) {
				waits = append(waits, w.Name+" after "+id.Name)
			}
		}
		if got := strings.Join(waits, ", "); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestChangedHistory(t *testing.T) {
	// The plan saw revision 3, deployed.
	tests := []struct {
		name     string
		action   plan.Action
		stage    plan.Stage
		revision int
		status   release.Status
		want     bool
	}{
		{"an upgrade", plan.Upgrade, plan.Applied, 4, release.Deployed, true},
		{"a failed one", plan.Upgrade, plan.Failed, 4, release.Failed, true},
		{"an interrupted one", plan.Upgrade, plan.Interrupted, 4, release.Failed, true},
		{"it failed before its record", plan.Upgrade, plan.Failed, 3, release.Deployed, false},
		{"only the old revision was marked", plan.Upgrade, plan.Failed, 3, release.Failed, false},
		{"the store cannot be read", plan.Upgrade, plan.Failed, 3, release.Unknown, true},
		{"another run came first", plan.Upgrade, plan.Refused, 4, release.Deployed, false},
		{"another run came after", plan.Upgrade, plan.Applied, 5, release.Deployed, false},
		{"refused, and the store cannot be read", plan.Upgrade, plan.Refused, 0, release.Unknown, false},
		{"a repair", plan.Repair, plan.Applied, 3, release.Deployed, false},
		{"an uninstall", plan.Uninstall, plan.Applied, 0, release.NotInstalled, true},
		{"one that keeps the history", plan.Uninstall, plan.Applied, 3, release.Uninstalled, true},
		{"one that stopped halfway", plan.Uninstall, plan.Failed, 3, release.Uninstalling, true},
		{"one that never began", plan.Uninstall, plan.Failed, 3, release.Deployed, false},
	}
	for _, tt := range tests {
		end := plan.Event{Stage: tt.stage, Revision: tt.revision, Status: tt.status}
		if got := changedHistory(work("web", tt.action), end); got != tt.want {
			t.Errorf("%s: got %t", tt.name, got)
		}
	}
}
