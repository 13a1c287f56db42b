package tui

import (
	"context"
	"errors"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// stubVersions offers two versions. The plan of the newest fails, and so does every write.
type stubVersions struct{ *stubSource }

func (stubVersions) Offer(context.Context, release.ID) (versions.Offer, error) {
	return versions.Offer{Chart: "web", Wanted: "1.5.0", Newer: versions.List{{Version: "2.0.0"}, {Version: "1.6.0"}}}, nil
}

func (v stubVersions) Try(trials []versions.Trial) Run {
	if trials[0].Version == "2.0.0" {
		return &stubRun{source: &stubSource{plans: []*plan.Plan{nil}}}
	}
	return &stubRun{source: v.stubSource}
}

func (stubVersions) Keep(_ context.Context, trial versions.Trial) (versions.Change, func() error, error) {
	return versions.Change{ID: trial.ID}, func() error { return errors.New("it is read-only") }, nil
}

func TestTheBannerTellsOfThePlanThatShows(t *testing.T) {
	d := start(t, 80, 24, planOf(releaseOf("web", plan.Upgrade)))
	d.press("v").shows("Only a plan of a manifest")
	d.session.source.Versions = stubVersions{d.source}

	d.press("w").shows("There is no version to write")
	d.press("v", "enter").shows("Trying web 1.6.0")
	d.press("p").shows("Trying web 1.6.0")
	d.press("v", "up", "enter").shows("No plan could be made").press("esc").shows("Trying web 1.6.0")
	d.press("w", "y").shows("it is read-only").press("esc").shows("Trying web 1.6.0")
	d.press("r").hides("Trying").press("esc")
	d.press("v", "down", "enter").hides("Trying")
	d.press("a").hides("the files still give")
}
