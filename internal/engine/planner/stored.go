package planner

import (
	"context"
	"fmt"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// draftTest makes the tests of the newest revision the only thing to do.
func draftTest(s *subject, d draft) (draft, error) {
	if err := s.checkSettled(release.Failed); err != nil {
		return d, err
	}
	newest := s.history.Recent[0]
	d.Chart = plan.ChartChange(&newest.Revision, nil)
	d.NewValues = newest.Values // Its secrets may be in a test's log.
	tests := hookRuns(newest, plan.Test, release.Options{}, s.goal.Tests)
	if d.situation.HasTests = len(tests) > 0; d.situation.HasTests {
		d.revision, d.deployed = newest, &membership{kinds: d.kinds}
	}
	return d, nil
}

// draftRepair keeps the deployed revision, whatever chart and values are wanted elsewhere.
func draftRepair(ctx context.Context, s *subject, d draft) (_ draft, err error) {
	if err := s.checkSettled(release.Deployed); err != nil {
		return d, err
	}
	d = d.repairing(s.history.Base())
	d.deployed, err = observeDeployed(ctx, s, d)
	return d, err
}

// repairing returns the draft that keeps a revision and undoes its drift.
func (d draft) repairing(deployed *helm.Revision) draft {
	d.revision, d.situation.Unchanged = deployed, true
	if d.Policy.Drift == release.DriftReport { // This is the answer to that report.
		d.Policy.Drift = release.DriftRepair
	}
	return d
}

// checkSettled returns an error unless the newest revision is deployed, or has another given status.
func (s *subject) checkSettled(other release.Status) error {
	switch head := s.head; {
	case head.Revision == 0:
		return helm.ErrNoRelease
	case head.Status != release.Deployed && head.Status != other:
		return fmt.Errorf("revision %d is %s, and not deployed; upgrade or revert the release first",
			head.Revision, head.Status)
	default:
		return nil
	}
}
