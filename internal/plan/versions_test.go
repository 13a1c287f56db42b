package plan_test

import (
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func TestStepsOfCharts(t *testing.T) {
	revision := func(version string) *release.Revision {
		return &release.Revision{Chart: release.ChartVersion{Name: "app", Version: version}}
	}
	for versions, want := range map[[2]string]plan.VersionStep{
		{"1.9.0", "2.0.0"}: plan.Major, {"0.4.1", "0.5.0"}: plan.Major, {"0.0.1", "0.0.2"}: plan.Major,
		{"0.9.0", "v1.0.0"}: plan.Major,
		{"1.10.0", "1.9.0"}: plan.Downgrade, {"2.0.0", "2.0.0-rc.1"}: plan.Downgrade,
		{"1.9.0", "1.10.0"}: "", {"0.4.1", "0.4.2"}: "", {"1.0.0+a", "1.0.0+b"}: "",
	} {
		if got := plan.ChartChange(revision(versions[0]), revision(versions[1])).Step; got != want {
			t.Errorf("%v: got %q", versions, got)
		}
	}
}

func TestStepsOfImages(t *testing.T) {
	for images, want := range map[[2]string]plan.VersionStep{
		{"redis:7.2.8-alpine", "mirror:5000/library/redis:8-alpine@sha256:1"}: plan.Major,
		{"app:15.4", "app:15"}:                     "",
		{"app:v1.10.0", "app:v1.9.0"}:              plan.Downgrade,
		{"app:1.9.1", "app:1.9.1-distroless"}:      "",
		{"app:0.28.1", "app:0.34.0"}:               "",
		{"redis:7.0", "valkey:8.0"}:                "",
		{"app:2024.12.1", "app:2025.1.0"}:          "",
		{"app:9a1b2c3", "app:1f00d11"}:             "",
		{"mirror:5000/app", "mirror:6000/app:dev"}: "",
	} {
		if got := plan.ImageStep(images[0], images[1]); got != want {
			t.Errorf("%v: got %q", images, got)
		}
	}
}
