package tui

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// runWithoutKeys runs the real loop, and checks that it gives the screen back.
func runWithoutKeys(ctx context.Context, t *testing.T, planner Planner) (Result, error) {
	t.Helper()
	var out strings.Builder
	result, err := Run(ctx, Options{Planner: planner, Theme: &report.Theme{}, In: io.MultiReader(), Out: &out, Abandon: t.Context()})
	if entered, left := strings.LastIndex(out.String(), "\x1b[?1049h"), strings.LastIndex(out.String(), "\x1b[?1049l"); left < entered {
		t.Errorf("the alternate screen was not left: %q", out.String())
	}
	return result, err
}

func TestRunEndsWithTheErrorOfTheFirstPlan(t *testing.T) {
	if result, err := runWithoutKeys(t.Context(), t, &stubPlanner{plans: []*plan.Plan{nil}}); !errors.Is(err, errUnreachable) || result.Plan != nil {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestCancellingRunIsAnInterrupt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result, err := runWithoutKeys(ctx, t, &stubPlanner{plans: []*plan.Plan{shop()}}); err != nil || !result.Interrupted || len(result.Outcome) > 0 {
		t.Errorf("got %+v, %v", result, err)
	}
}

func applying(t *testing.T) *driver {
	t.Helper()
	d := start(t, 80, 24, shop()).press("a")
	d.update(keyOf("y"))
	return d
}

func TestInterruptWaitsForTheApplyToEnd(t *testing.T) {
	d := applying(t)
	d.update(keyOf("q"))
	d.update(keyOf("ctrl+c"))
	if d.shows("Stopping"); d.quit || d.model.ctx.Err() == nil {
		t.Fatalf("quit = %t, and the work's context says %v", d.quit, d.model.ctx.Err())
	}
	if !d.press().quit {
		t.Error("the UI stayed after the apply had ended")
	}
}

func TestSecondInterruptLeavesAtOnce(t *testing.T) {
	d := applying(t)
	d.update(keyOf("ctrl+c"))
	if d.update(keyOf("ctrl+c")); !d.quit {
		t.Error("the UI stayed")
	}
}
