package tui

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// review is the screen on which a plan is read and releases are chosen.
type review struct {
	proposal Proposal
	// parent is the screen from which this one was opened, if any.
	parent screen
	// releases has the changed ones first.
	releases []*plan.Release
	chosen   map[plan.ID]bool

	cursor, listTop int
	tab             tab
	// tabPicked says that the user chose the tab, so it holds across releases.
	tabPicked bool
	inDetails bool
	pagers    map[page]*pager
	unfolded  bool
	// message says why the last key did nothing.
	message string
}

type page struct {
	release int
	tab     tab
}

func newReview(proposal Proposal, parent screen) *review {
	r := &review{proposal: proposal, parent: parent, chosen: map[plan.ID]bool{}, pagers: map[page]*pager{}}
	for i := range proposal.Plan().Releases {
		release := &proposal.Plan().Releases[i]
		r.releases, r.chosen[release.ID] = append(r.releases, release), whyNotChoosable(release) == ""
	}
	slices.SortStableFunc(r.releases, func(a, b *plan.Release) int { return cmp.Compare(rank(a), rank(b)) })
	r.moveTo(0)
	return r
}

func rank(r *plan.Release) int {
	if r.Action == plan.None {
		return 1
	}
	return 0
}

func whyNotChoosable(r *plan.Release) string {
	if obstacle := r.Obstacle(); obstacle != nil {
		return r.Name + " is blocked by " + string(obstacle.Code) + ": see its Summary."
	}
	if r.Action == plan.None {
		return r.Name + " has nothing to apply."
	}
	return ""
}

func (r *review) moveTo(index int) {
	r.cursor = max(min(index, len(r.releases)-1), 0)
	if len(r.releases) > 0 && !r.tabPicked {
		r.tab = firstTab(r.current())
	}
}

func (r *review) current() *plan.Release { return r.releases[r.cursor] }

func (r *review) details() *pager {
	at := page{r.cursor, r.tab}
	if r.pagers[at] == nil {
		r.pagers[at] = &pager{rows: r.tab.rows(r.current()), unfolded: r.unfolded}
	}
	return r.pagers[at]
}

func (r *review) press(m *model, pressed tea.KeyMsg) tea.Cmd {
	r.message = ""
	switch {
	case key.Matches(pressed, keys.quit):
		return m.quit()
	case key.Matches(pressed, keys.back) && r.parent != nil && !r.inDetails:
		m.screen = r.parent
	case key.Matches(pressed, keys.help):
		m.screen = newNotice("Keys", helpRows(), r)
	case key.Matches(pressed, keys.replan):
		return m.planAll(r)
	case len(r.releases) == 0:
	case key.Matches(pressed, keys.apply):
		if approved := r.approved(); len(approved) > 0 {
			m.screen = newConfirm(r, approved)
		} else {
			r.message = cmp.Or(whyNotChoosable(r.current()), "No release is chosen: press space to choose one.")
		}
	case key.Matches(pressed, keys.revert):
		if r.current().Revision.From > 0 {
			return m.planRevert(r, r.current().ID)
		}
		r.message = r.current().Name + " is not installed, so there is nothing to revert."
	case key.Matches(pressed, keys.choose):
		if r.message = whyNotChoosable(r.current()); r.message == "" {
			r.chosen[r.current().ID] = !r.chosen[r.current().ID]
		}
	case key.Matches(pressed, keys.chooseAll):
		r.chooseAll()
	default:
		r.navigate(pressed)
	}
	return nil
}

func (r *review) navigate(pressed tea.KeyMsg) {
	switch {
	case key.Matches(pressed, keys.nextTab):
		r.tab, r.tabPicked = (r.tab+1)%tabCount, true
	case key.Matches(pressed, keys.previousTab):
		r.tab, r.tabPicked = (r.tab+tabCount-1)%tabCount, true
	case r.inDetails && key.Matches(pressed, keys.leave):
		r.inDetails = false
	case r.inDetails:
		r.details().press(pressed)
	case key.Matches(pressed, keys.enter):
		r.inDetails = true
	case key.Matches(pressed, keys.up):
		r.moveTo(r.cursor - 1)
	case key.Matches(pressed, keys.down):
		r.moveTo(r.cursor + 1)
	case key.Matches(pressed, keys.top):
		r.moveTo(0)
	case key.Matches(pressed, keys.bottom):
		r.moveTo(len(r.releases))
	default:
		r.details().press(pressed)
	}
}

func (r *review) chooseAll() {
	choose := slices.ContainsFunc(r.releases, func(release *plan.Release) bool {
		return !r.chosen[release.ID] && whyNotChoosable(release) == ""
	})
	for _, release := range r.releases {
		r.chosen[release.ID] = choose && whyNotChoosable(release) == ""
	}
}

func (r *review) approved() []plan.Release {
	var approved []plan.Release
	for _, release := range r.releases {
		if r.chosen[release.ID] {
			approved = append(approved, *release)
		}
	}
	return approved
}

func (r *review) footer() ([]report.Span, []hint) {
	if r.message != "" {
		return []report.Span{report.Caution.Of(r.message)}, nil
	}
	apply := hintFor(keys.apply, "apply "+strconv.Itoa(len(r.approved())))
	hints := []hint{hintFor(keys.choose, "select"), apply, hintFor(keys.revert, "revert"), hintFor(keys.nextTab, "view"), {"enter", "read"}}
	switch {
	case r.inDetails:
		hints = []hint{hintFor(keys.back, "list"), apply, hintFor(keys.nextTab, "view"), hintFor(keys.fold, "fold"), hintFor(keys.unfoldAll, "all folds")}
	case r.parent != nil:
		hints = []hint{hintFor(keys.apply, "apply"), hintFor(keys.back, "back"), hintFor(keys.nextTab, "view"), {"enter", "read"}}
	}
	return nil, append(hints, hintFor(keys.help, "help"), hintFor(keys.quit, "quit"))
}
