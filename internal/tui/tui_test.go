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
func runWithoutKeys(ctx context.Context, t *testing.T, p *plan.Plan) (result Result, interrupted bool) {
	t.Helper()
	var out strings.Builder
	session := (&stubSource{plans: []*plan.Plan{p}}).session()
	options := Options{Theme: &report.Theme{}, In: io.MultiReader(), Out: &out, Abandon: t.Context()}
	interrupted, err := Show(ctx, options, session.Screen())
	if err != nil {
		t.Error(err)
	}
	if strings.LastIndex(out.String(), "\x1b[?1049l") < strings.LastIndex(out.String(), "\x1b[?1049h") {
		t.Errorf("the alternate screen was not left: %q", out.String())
	}
	return session.Result(), interrupted
}

func TestShowEndsWithTheErrorOfTheFirstPlan(t *testing.T) {
	result, interrupted := runWithoutKeys(t.Context(), t, nil)
	if !errors.Is(result.Err, errUnreachable) || result.Plan != nil || interrupted {
		t.Errorf("got %+v, %t", result, interrupted)
	}
}

func TestFirstPlanCanFailInAWindowThatIsDrawn(t *testing.T) {
	if d := start(t, 80, 24, nil); !d.quit {
		t.Errorf("the UI stayed:\n%s", d.screen)
	}
}

func TestCancellingShowIsAnInterrupt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, interrupted := runWithoutKeys(ctx, t, shop())
	if result.Err != nil || !interrupted || len(result.Outcome) > 0 {
		t.Errorf("got %+v, %t", result, interrupted)
	}
}

func TestAnotherScreenCanComeFirst(t *testing.T) {
	above := func(p *plan.Plan) *driver {
		return startWith(t, 80, 24, &stubSource{plans: []*plan.Plan{p}}, newNotice("Browser", nil))
	}
	above(shop()).press("a", "y").shows("Done").press("p").shows("apply 2").press("esc").shows("Browser")
	above(nil).shows(errUnreachable.Error()).press("esc").shows("Browser")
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
