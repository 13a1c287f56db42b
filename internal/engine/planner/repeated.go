package planner

import (
	"context"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// draftRepeated takes the draft of a release that is as wanted, and sees to it that a command line
// which waits or tests fails where Helm's would. If that takes Helm's upgrade, it sets Redone.
func draftRepeated(ctx context.Context, s *subject, d draft) (draft, error) {
	if oneOff := s.goal.OneOff; oneOff == nil || oneOff.EditOf != 0 || !s.goal.Waits() {
		return d, nil
	}
	members := d.deployed.objects
	if d.Redone = s.firstUnready(ctx, members); d.Redone != "" {
		return d, nil
	}
	switch {
	case !s.goal.Test || len(d.revision.HookRuns(plan.Test)) == 0:
		return d, nil
	case d.situation.NewSettings || slices.ContainsFunc(slices.Concat(d.crds, members), d.touches):
		d.Redone = "its tests must wait for the changes in this plan"
		return d, nil
	default:
		d.situation.Test = true
		return draftTest(s, d)
	}
}

// firstUnready describes a live object that a wait would not pass at once, if there is one.
func (s *subject) firstUnready(ctx context.Context, members []*object) string {
	for _, o := range members {
		isJob := o.Is("batch", "Job")
		if o.Live == nil || o.Desired == nil || o.Unreadable || isJob && !s.goal.WaitForJobs {
			continue
		}
		verdict := s.cluster.Health(ctx, o.Ref, o.Live)
		if isJob {
			verdict = cluster.Finished(o.Live)
		}
		if !verdict.Done {
			return o.Ref.String() + " is not ready: " + strings.TrimRight(verdict.Message, ".")
		}
	}
	return ""
}
