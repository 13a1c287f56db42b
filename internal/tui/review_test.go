package tui

import (
	"fmt"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

func approvalOf(losesData bool, names ...string) []plan.Approval {
	approval := plan.Approval{DataLoss: losesData}
	for _, name := range names {
		approval.Releases = append(approval.Releases, id(name))
	}
	return []plan.Approval{approval}
}

func TestOnlyWhatIsConfirmedIsApplied(t *testing.T) {
	removing := func(names ...string) *plan.Plan {
		p := planOf()
		for _, name := range names {
			p.Releases = append(p.Releases, releaseOf(name, plan.Uninstall))
		}
		return p
	}
	losing := planOf(releaseOf("db", plan.Upgrade, dataLoss))
	tests := []struct {
		name string
		plan *plan.Plan
		keys string
		want []plan.Approval
	}{
		{"all that can be", shop(), "a y", approvalOf(false, "web", "cache")},
		{"one left out", shop(), "j space a y", approvalOf(false, "cache")},
		{"blocked and unchanged ones cannot be chosen", shop(), "space G space a y", approvalOf(false, "web", "cache")},
		{"none chosen", shop(), "A a y", nil},
		{"y alone", shop(), "y", nil},
		{"enter is no yes", shop(), "a enter y", nil},
		{"declined", shop(), "a n y", nil},
		{"keys that follow q", shop(), "qay", nil},
		{"an empty plan", planOf(), "space a y r enter", nil},
		{"a revert", shop(), "j r a y", approvalOf(false, "web")},
		{"y does not uninstall", removing("db"), "a y enter", nil},
		{"the name uninstalls", removing("jog"), "a jox backspace g enter", approvalOf(false, "jog")},
		{"one of two names", removing("db", "web"), "a db enter enter", nil},
		{"both names", removing("db", "web"), "a db enter web enter", approvalOf(false, "db", "web")},
		{
			"the context for many", removing("a", "b", "c", "d"), "a staging enter",
			approvalOf(false, "a", "b", "c", "d"),
		},
		{"a name is edited", removing("db"), "a web ctrl+u b home d enter", approvalOf(false, "db")},
		{"y does not lose data", losing, "a y enter", nil},
		{"the name loses data", losing, "a db enter", approvalOf(true, "db")},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			d := start(t, 80, 24, tt.plan).press(strings.Fields(tt.keys)...)
			if got := cmp.Diff(tt.want, d.source.approvals); got != "" {
				t.Errorf("(-want +got):\n%s", got)
			}
		})
	}
}

func TestPastedTextPressesNoKey(t *testing.T) {
	d := start(t, 80, 24, shop())
	for _, text := range []string{"ay", "a", "y"} {
		d.update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text), Paste: true})
	}
	if got := d.source.approvals; got != nil {
		t.Errorf("applied %v", got)
	}
}

func TestKeysLeadToWhatTheyPromise(t *testing.T) {
	for pressed, want := range map[string]string{
		"space":             "search is blocked by rejected",
		"G space":           "db has nothing to apply",
		"j j r":             "cache is not installed",
		"j j space a":       "web needs cache, whose install is not chosen",
		"a esc":             "Nothing was applied",
		"r":                 "rollback to 6",
		"j space r esc":     "apply 1",
		"j tab j":           "No object changes",
		"j tab enter enter": "type: NodePort",
		"j tab o":           "type: NodePort",
		"?":                 "plan again",
	} {
		t.Run(pressed, func(t *testing.T) { start(t, 80, 24, shop()).press(strings.Fields(pressed)...).shows(want) })
	}
}

func TestFailedReplanKeepsTheReview(t *testing.T) {
	start(t, 80, 24, shop(), nil).press("p").shows(errUnreachable.Error()).press("esc").shows("apply 2")
}

func TestCancelledPlanIsNotShown(t *testing.T) {
	d := start(t, 80, 24, shop())
	d.update(keyOf("r"))
	d.update(keyOf("esc"))
	d.press().shows("apply 2")
}

func TestDeferredReleaseIsPlannedAndAskedForAgain(t *testing.T) {
	first := planOf(releaseOf("db", plan.Install), releaseOf("web", plan.Deferred))
	d := start(t, 80, 24, first, planOf(releaseOf("web", plan.Install))).press("a", "y").shows("shop/web  install")
	got := cmp.Diff([][]release.ID{nil, {id("web")}}, d.source.asked)
	got += cmp.Diff(approvalOf(false, "db", "web"), d.source.approvals)
	if got != "" {
		t.Errorf("(-want +got):\n%s", got)
	}
}

func TestListFollowsTheCursor(t *testing.T) {
	p := planOf()
	for i := range 60 {
		p.Releases = append(p.Releases, releaseOf(fmt.Sprint("app", i), plan.Upgrade))
	}
	start(t, 80, 24, p).press("G").shows("▸[x] ~ app59").shows("60 of 60").
		press("g").shows("▸Overview").press("j").shows("▸[x] ~ app0")
}
