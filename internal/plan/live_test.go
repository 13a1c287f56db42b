package plan_test

import (
	"testing"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func TestConditionNamesWhatIsMostUrgent(t *testing.T) {
	const pending, long = "pending-upgrade", plan.StuckAfter + time.Second
	with := func(health plan.Health, repair *plan.Release) *plan.Inspection {
		return &plan.Inspection{Objects: []plan.ObjectHealth{{Health: plan.Healthy}, {Health: health}}, Repair: repair}
	}
	drift := &plan.Release{}
	tests := []struct {
		name       string
		status     release.Status
		age        time.Duration
		inspection *plan.Inspection
		want       plan.Condition
	}{
		{"not read yet", release.Deployed, long, nil, plan.Uninspected},
		{"all ready", release.Deployed, long, with(plan.Healthy, nil), plan.Sound},
		{"what may not be read is no fault", release.Deployed, 0, with(plan.Unreadable, nil), plan.PartlyUnseen},
		{"drift", release.Deployed, 0, with(plan.Healthy, drift), plan.HasDrift},
		{"not ready, and drift", release.Deployed, 0, with(plan.NotReady, drift), plan.Unhealthy},
		{"an object is missing", release.Deployed, 0, with(plan.Absent, drift), plan.Unhealthy},
		{"a damaged record", release.Deployed, 0, &plan.Inspection{Error: "damaged"}, plan.Unhealthy},
		{"failed, though ready", release.Failed, 0, with(plan.Healthy, nil), plan.HasFailed},
		{"failed, not read yet", release.Failed, 0, nil, plan.HasFailed},
		{"uninstalled", release.Uninstalled, long, &plan.Inspection{}, plan.Gone},
		{"pending a while", pending, plan.StuckAfter, nil, plan.Busy},
		{"pending too long", pending, long, nil, plan.Stuck},
		{"uninstalling too long", release.Uninstalling, long, &plan.Inspection{}, plan.Stuck},
		{"a slow run that lives", pending, long, &plan.Inspection{Holder: "ci"}, plan.Busy},
		{"a run that has just died", pending, 0, &plan.Inspection{Holder: "ci", HolderDead: true}, plan.Stuck},
	}
	now := time.Now()
	for _, tt := range tests {
		r := plan.LiveRelease{Record: plan.Record{Status: tt.status, Updated: now.Add(-tt.age)}, Inspection: tt.inspection}
		if got := r.Condition(now); got != tt.want {
			t.Errorf("%s: got condition %d, want %d", tt.name, got, tt.want)
		}
	}
}
