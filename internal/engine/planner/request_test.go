package planner

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/engine/apply"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func TestUndoing(t *testing.T) {
	tests := []struct {
		name           string
		action         plan.Action
		head, deployed int
		keepHistory    bool
		want           string
	}{
		{"a first install", plan.Install, 0, 0, false, "purge"},
		{"one that would keep its history", plan.Install, 0, 0, true, "purge"},
		{"an install over an old history", plan.Install, 2, 0, false, "uninstall"},
		{"an upgrade", plan.Upgrade, 3, 3, false, "revert to 3"},
		{"an upgrade after a failed one", plan.Upgrade, 4, 3, false, "revert to 3"},
		{"a rollback", plan.Rollback, 3, 3, false, "revert to 3"},
		{"an uninstall that kept the history", plan.Uninstall, 3, 3, true, "revert to 3"},
		{"one that did not", plan.Uninstall, 3, 3, false, "impossible"},
		{"one of a release that never worked", plan.Uninstall, 1, 0, true, "impossible"},
		{"a repair", plan.Repair, 3, 3, false, "impossible"},
	}
	for _, tt := range tests {
		w := &apply.Work{Before: apply.Before{Deployed: tt.deployed}}
		w.Action, w.Head.Revision, w.KeepHistory = tt.action, tt.head, tt.keepHistory
		var got string
		switch goal, possible := Undoing(w); {
		case !possible:
			got = "impossible"
		case goal.Intent == Revert && !goal.Absent:
			got = fmt.Sprint("revert to ", goal.RevertTo)
		case goal.Absent && goal.Intent != Revert && goal.KeepHistory:
			got = "uninstall"
		case goal.Absent && goal.Intent != Revert:
			got = "purge"
		}
		if got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestUndoingKeepsTheOptionsButThoseOfTheWayThere(t *testing.T) {
	want := release.Spec{ID: release.ID{Name: "web"}, Needs: []release.ID{{Name: "db"}}, Options: release.DefaultOptions()}
	want.RecreatePods, want.ForceReplace, want.NoHooks, want.KeepHistory = true, true, true, true
	want.ImpersonateServiceAccount, want.OnImmutable = "deployer", release.ImmutableRecreate
	want.IgnoreFields = []release.IgnoreRule{{Kind: "Deployment"}}

	w := &apply.Work{Before: apply.Before{Deployed: 3}}
	w.Spec, w.Action, w.Head.Revision = want, plan.Upgrade, 3
	w.Description, w.KeepResources, w.CleanupOnFail, w.TakeOwnership = "Ship it", true, true, true
	given := w.Spec

	goal, _ := Undoing(w)
	if !reflect.DeepEqual(goal.Spec, want) {
		t.Errorf("got %#v, want %#v", goal.Spec, want)
	}
	if goal.undoes != w || !reflect.DeepEqual(w.Spec, given) {
		t.Error("the goal does not lead to the work as it was")
	}
}

func TestUndoingAnUninstallReplacesAndRestartsNothing(t *testing.T) {
	w := &apply.Work{Before: apply.Before{Deployed: 3}}
	w.Action, w.KeepHistory, w.ForceReplace, w.RecreatePods = plan.Uninstall, true, true, true
	if goal, _ := Undoing(w); goal.ForceReplace || goal.RecreatePods {
		t.Errorf("forceReplace is %t, and recreatePods %t", goal.ForceReplace, goal.RecreatePods)
	}
}
