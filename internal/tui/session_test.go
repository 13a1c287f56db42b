package tui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

const undoHint = "u plan taking the run back"

// twoRounds installs db and defers web, for which second is the plan.
func twoRounds(second *plan.Plan) *stubSource {
	return &stubSource{
		plans: []*plan.Plan{planOf(releaseOf("db", plan.Install), releaseOf("web", plan.Deferred)), second},
		undo:  planOf(releaseOf("db", plan.Rollback)),
	}
}

// failing upgrades db, and then fails to upgrade web.
func failing(undo *plan.Plan) *stubSource {
	return &stubSource{
		plans: []*plan.Plan{planOf(releaseOf("db", plan.Upgrade), releaseOf("web", plan.Upgrade))},
		ends:  map[string]plan.Stage{"web": plan.Failed},
		undo:  undo,
	}
}

func TestRunIsTakenBackWhenALaterRoundCannotGoOn(t *testing.T) {
	for _, tt := range []struct {
		name              string
		second            *plan.Plan
		keys, why, detail string
	}{
		{"no plan", nil, "a y", errUnreachable.Error(), errUnreachable.Error()},
		{
			"blocked", planOf(releaseOf("web", plan.Install, rejected)), "a y",
			"blocked: shop/web (rejected)", rejected.Message,
		},
		{"refused", planOf(releaseOf("web", plan.Install)), "a y a y", "it went wrong", "install refused"},
	} {
		apply := func(t *testing.T, revertOnFailure bool) *driver {
			source := twoRounds(tt.second)
			source.ends = map[string]plan.Stage{"web": plan.Refused}
			source.revertOnFailure = revertOnFailure
			return startWith(t, 80, 24, source).press(strings.Fields(tt.keys)...)
		}
		t.Run(tt.name+", with --revert-on-failure", func(t *testing.T) {
			d := apply(t, true).shows("1 rollback").shows("Taking the run back").shows(tt.why)
			d.press("tab").shows(tt.why)
			if undo := d.session.Result().Last.Undo; undo != nil {
				t.Fatalf("the undo was not approved, but is %+v", undo)
			}
			d.press("a", "y").shows("Done").hides(undoHint)
			if got := d.session.Result(); !got.Wrote || got.Last.Undo == nil || got.Err != nil {
				t.Errorf("got %+v", got)
			}
		})
		t.Run(tt.name+", without it", func(t *testing.T) {
			d := apply(t, false).shows("Failed").shows(tt.why).shows(tt.detail).shows(undoHint)
			d.press("u").shows("1 rollback").press("esc").shows(tt.detail).shows(undoHint)
		})
	}
}

func TestDataLossInALaterRoundIsAskedFor(t *testing.T) {
	source := twoRounds(planOf(releaseOf("web", plan.Upgrade, dataLoss)))
	source.revertOnFailure = true
	startWith(t, 80, 24, source).press("a", "y", "a").shows("Type web and enter")
}

func TestFailureStaysOnTheScreenThoughARoundIsLeft(t *testing.T) {
	source := twoRounds(planOf(releaseOf("web", plan.Install)))
	source.ends = map[string]plan.Stage{"db": plan.Failed}
	startWith(t, 80, 24, source).press("a", "y").shows("Failed").shows(undoHint)
}

func TestUndoThatLeavesAnUninstallIsNotDone(t *testing.T) {
	finding := plan.Finding{Code: plan.CodeIrreversible, Severity: plan.Warning, Message: "Its history is gone."}
	lost := releaseOf("db", plan.None, finding)
	d := startWith(t, 80, 24, failing(planOf(lost, releaseOf("web", plan.Rollback)))).press("a", "y", "u", "a", "y")
	d.shows("Not wholly taken back").shows("shop/db cannot be taken back").hides("Done").hides(undoHint)
}

func TestUndoWithoutAPlanCanBeTriedAgain(t *testing.T) {
	d := startWith(t, 80, 24, failing(nil)).press("a", "y", "u").shows(errUnreachable.Error())
	d.press("esc").shows("Failed").shows(undoHint).press("u").shows(errUnreachable.Error())
}

func TestLongReasonForAnUndoFitsTheWindow(t *testing.T) {
	d := startWith(t, 80, 24, failing(planOf(releaseOf("web", plan.Rollback)))).press("a", "y", "u", "enter")
	d.model.top().(*review).undoReason = strings.Repeat("界 \x1b[2J", 200)
	for height := minHeight; height < 14; height++ {
		d.update(tea.WindowSizeMsg{Width: minWidth, Height: height})
		d.shows("界").checkFits()
	}
}

func TestResultRemembersThatAnEarlierRunWrote(t *testing.T) {
	d := start(t, 80, 24, planOf(releaseOf("web", plan.Upgrade))).press("a", "y", "p")
	d.source.ends = map[string]plan.Stage{"web": plan.Refused}
	d.press("a", "y").shows("Refused").hides(undoHint)
	if got := d.session.Result(); !got.Wrote || got.Last.Outcome.Wrote() || len(got.Outcome.In(plan.Refused)) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestWhatIsLeftOutStaysOutOfTheNextPlan(t *testing.T) {
	start(t, 80, 24, shop()).press("j", "space", "r", "p").shows("[ ] ~ web").shows("apply 1")
}
