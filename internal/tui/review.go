package tui

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// review is the screen on which a plan is read and releases are chosen.
type review struct {
	proposal Proposal
	// parent is the screen from which this one was opened, if any.
	parent screen
	// all has the blocked releases first and the unchanged ones last. releases are
	// those that pass the filter.
	all, releases []*plan.Release
	filter        string
	// leftOut holds what the user has taken out, in this plan or an earlier one.
	leftOut map[release.ID]bool
	chosen  map[release.ID]bool

	cursor, listTop int
	tab             tab
	// tabPicked says that the user chose the tab, so it holds across releases.
	tabPicked                 bool
	inDetails                 bool
	pagers                    map[page]*pager
	unfolded, split, computed bool
	pattern                   *regexp.Regexp
	historyAsked              map[release.ID]bool
	// message says why the last key did nothing.
	message string
}

type page struct {
	release  release.ID
	tab      tab
	computed bool
}

func newReview(proposal Proposal) *review {
	r := &review{proposal: proposal, chosen: map[release.ID]bool{}, leftOut: map[release.ID]bool{}, pagers: map[page]*pager{}, historyAsked: map[release.ID]bool{}}
	for i := range proposal.Plan().Releases {
		release := &proposal.Plan().Releases[i]
		r.all, r.chosen[release.ID] = append(r.all, release), whyNotChoosable(release) == ""
	}
	slices.SortStableFunc(r.all, func(a, b *plan.Release) int { return cmp.Compare(rank(a), rank(b)) })
	r.setFilter("")
	return r
}

func rank(r *plan.Release) int {
	switch {
	case r.Blocked:
		return 0
	case r.Action != plan.None:
		return 1
	default:
		return 2
	}
}

func (r *review) setFilter(text string) {
	r.filter = text
	r.releases = slices.DeleteFunc(slices.Clone(r.all), func(release *plan.Release) bool {
		return !strings.Contains(release.ID.String(), strings.ToLower(text))
	})
	r.moveTo(0)
}

// resume carries the user's place and choices over from the plan before. What was
// left out stays out.
func (r *review) resume(earlier *review) {
	r.split, r.computed = earlier.split, earlier.computed
	if parent, ok := earlier.parent.(*review); ok { // It is a revert's, opened from the plan.
		earlier = parent
	}
	r.leftOut = earlier.leftOut
	for id := range r.leftOut {
		r.chosen[id] = false
	}
	if len(earlier.releases) == 0 {
		return
	}
	i := slices.IndexFunc(r.releases, func(release *plan.Release) bool { return release.ID == earlier.current().ID })
	r.moveTo(i)
	// A release that has become blocked stays on the tab that says why.
	if i >= 0 && earlier.inDetails && !r.current().Blocked {
		r.tab, r.tabPicked, r.inDetails = earlier.tab, earlier.tabPicked, true
		was, details := earlier.details(), r.details()
		details.top, details.cursor, details.hasCursor = was.top, was.cursor, true
	}
}

func (r *review) moveTo(index int) {
	r.cursor = max(min(index, len(r.releases)-1), 0)
	if len(r.releases) > 0 && !r.tabPicked {
		r.tab = firstTab(r.current())
	}
}

func (r *review) current() *plan.Release { return r.releases[r.cursor] }

func (r *review) details() *pager {
	at := page{r.current().ID, r.tab, r.computed && r.tab == valuesTab}
	p := r.pagers[at]
	if p == nil {
		p = &pager{rows: r.tab.rows(r.current(), at.computed), unfolded: r.unfolded}
		r.pagers[at] = p
	}
	p.setSplit(r.split)
	p.search(r.pattern)
	return p
}

func (r *review) press(m *model, pressed tea.KeyMsg) tea.Cmd {
	r.message = ""
	if len(r.releases) > 0 {
		if command, handled := r.explore(m, pressed); handled {
			return command
		}
	}
	switch {
	case key.Matches(pressed, keys.back) && r.pattern != nil:
		r.pattern = nil
	case key.Matches(pressed, keys.back) && r.filter != "" && !r.inDetails:
		r.setFilter("")
	case key.Matches(pressed, keys.filter):
		r.inDetails = false
		m.screen = &prompt{review: r, label: "filter: ", changed: r.setFilter, entered: r.setFilter}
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
			return m.planRevert(r, r.current().ID, 0)
		}
		r.message = r.current().Name + " is not installed, so there is nothing to revert."
	case key.Matches(pressed, keys.choose):
		r.toggleChoice()
	case key.Matches(pressed, keys.chooseAll):
		r.chooseAll()
	default:
		r.navigate(pressed)
	}
	return r.loadHistory(m)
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
