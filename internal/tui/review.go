package tui

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// review is the screen on which a plan is read and releases are chosen.
type review struct {
	// session and run are nil for a comparison, which cannot be applied.
	session *Session
	run     Run
	plan    *plan.Plan
	// aside marks a plan that the command did not ask for.
	aside bool
	// undoReason says why a run is taken back, if this is the plan of that.
	undoReason string

	// all has the blocked releases first and the unchanged ones last. releases are
	// those that pass the filter.
	all, releases []*plan.Release
	filter        string
	// leftOut holds what the user has taken out, in this plan or an earlier one.
	leftOut map[release.ID]bool

	// overview is nil unless several releases change. While the cursor is on it, that of the releases is 0.
	overview   *pager
	onOverview bool

	cursor, listTop int
	tab             tab
	// tabPicked says that the user chose the tab, so it holds across releases.
	tabPicked                 bool
	inDetails                 bool
	pagers                    map[page]*pager
	unfolded, split, computed bool
	pattern                   *regexp.Regexp
	// message says why the last key did nothing.
	message string
}

type page struct {
	id       release.ID
	tab      tab
	computed bool
}

func (s *Session) newReview(run Run, p *plan.Plan) *review {
	r := newReview(p, s.source.Unfolded)
	r.session, r.run = s, run
	return r
}

// NewComparison returns the screen on which a comparison is read.
func NewComparison(p *plan.Plan, unfolded bool) Screen { return newReview(p, unfolded) }

func newReview(p *plan.Plan, unfolded bool) *review {
	r := &review{plan: p, unfolded: unfolded, leftOut: map[release.ID]bool{}, pagers: map[page]*pager{}}
	for i := range p.Releases {
		r.all = append(r.all, &p.Releases[i])
	}
	slices.SortStableFunc(r.all, func(a, b *plan.Release) int { return rank(a) - rank(b) })
	r.setFilter("")
	if len(p.Changed()) > 1 {
		r.overview, r.onOverview = &pager{rows: report.Overview(p)}, true
	}
	return r
}

func rank(r *plan.Release) int {
	switch {
	case r.Blocked, r.Error != "":
		return 0
	case r.Action != plan.None:
		return 1
	default:
		return 2
	}
}

func (r *review) setFilter(text string) {
	r.filter = text
	r.releases = slices.DeleteFunc(slices.Clone(r.all), func(rel *plan.Release) bool {
		return !strings.Contains(rel.ID.String(), strings.ToLower(text))
	})
	r.moveTo(0)
}

// resume carries the user's place and choices over from the plan before. What was
// left out stays out.
func (r *review) resume(screens []Screen) {
	var earlier *review
	for _, screen := range screens {
		if other, ok := screen.(*review); ok {
			r.split, r.computed = other.split, other.computed
			earlier = cmp.Or(earlier, other) // The lowest, since a revert's may lie on the plan's.
		}
	}
	if earlier == nil {
		return
	}
	r.leftOut = earlier.leftOut
	if len(earlier.releases) == 0 || earlier.onOverview {
		return
	}
	i := slices.IndexFunc(r.releases, func(rel *plan.Release) bool { return rel.ID == earlier.current().ID })
	r.moveTo(max(i, 0))
	// A release that has become blocked stays on the tab that says why.
	if i >= 0 && earlier.inDetails && !r.current().Blocked {
		r.tab, r.tabPicked = earlier.tab, earlier.tabPicked
		r.inDetails = true
		was := earlier.details()
		details := r.details()
		details.top, details.cursor = was.top, was.cursor
		details.hasCursor = true
	}
}

// moveTo puts the cursor on a release, or for -1 on the overview.
func (r *review) moveTo(index int) {
	r.onOverview = index < 0 && r.hasOverview()
	r.cursor = clampIndex(index, len(r.releases))
	if len(r.releases) > 0 && !r.tabPicked {
		r.tab = firstTab(r.current())
	}
}

// tabs returns how many of the tabs it has. In a comparison, hooks are among the objects.
func (r *review) tabs() tab {
	if r.plan.IsComparison() {
		return hooksTab
	}
	return tabCount
}

func (r *review) pickTab(t tab) {
	r.tab = t % r.tabs()
	r.tabPicked = true
}

func (r *review) current() *plan.Release { return r.releases[r.cursor] }

func (r *review) details() *pager {
	if r.onOverview {
		return r.overview
	}
	at := page{r.current().ID, r.tab, r.computed && r.tab == valuesTab}
	p := r.pagers[at]
	if p == nil {
		p = &pager{rows: r.tab.rows(r.current(), at.computed), unfolded: r.unfolded}
		r.pagers[at] = p
	}
	if p.split != r.split {
		p.split = r.split
		p.lines = nil
	}
	p.search(r.pattern)
	return p
}

func (r *review) press(m *model, pressed keyPress) tea.Cmd {
	r.message = ""
	switch {
	case pressed.is(keyBack) && r.pattern != nil:
		r.pattern = nil
	case pressed.is(keyBack) && r.filter != "" && !r.inDetails:
		r.setFilter("")
	case pressed.is(keyFilter):
		r.inDetails = false
		m.push(&prompt{label: "filter: ", input: newInput(), live: true, accept: func(text string) tea.Cmd {
			r.setFilter(text)
			return nil
		}})
	case pressed.is(keyQuit):
		return m.leave()
	case pressed.is(keyBack) && len(m.stack) > 1 && !r.inDetails:
		m.pop()
	case pressed.is(keyHelp) && r.plan.IsComparison():
		m.push(newNotice("Keys", helpRows(readingKeys)))
	case pressed.is(keyHelp):
		m.push(newNotice("Keys", helpRows(reviewKeys)))
	case r.plan.IsComparison() && pressed.is(planningKeys...):
		r.message = "This is a comparison. There is nothing to choose or to apply."
	case pressed.is(keyReplan):
		return m.push(r.session.Screen())
	case len(r.releases) == 0:
	case r.onOverview && r.pressOnOverview(pressed):
	case pressed.is(keyFold) && r.follow():
	case pressed.is(keyApply):
		if approved := r.approved(); approved != nil {
			r.message = "Nothing was applied." // It shows only if the question is declined.
			m.push(newConfirm(m, r, approved))
		} else {
			r.message = cmp.Or(whyNotChoosable(r.current()), "No release is chosen: press space to choose one.")
		}
	case r.tab == historyTab && r.inDetails && pressed.is(keyFold, keyRevert):
		if row := r.details().row(); row != nil && row.Revision > 0 {
			return r.session.planRevert(m, r.current().ID, row.Revision)
		}
	case pressed.is(keyRevert):
		if r.current().Revision.From > 0 {
			return r.session.planRevert(m, r.current().ID, 0)
		}
		r.message = r.current().Name + " is not installed, so there is nothing to revert."
	case pressed.is(keyChoose):
		r.toggleChoice()
	case pressed.is(keyChooseAll):
		r.chooseAll()
	default:
		return tea.Batch(r.explore(m, pressed), r.open(m))
	}
	return r.open(m)
}

func (r *review) navigate(pressed keyPress) {
	switch {
	case pressed.is(keyNextTab):
		r.pickTab(r.tab + 1)
	case pressed.is(keyPreviousTab):
		r.pickTab(r.tab + r.tabs() - 1)
	case r.inDetails && pressed.is(keyLeave):
		r.inDetails = false
	case r.inDetails:
		r.details().press(pressed)
	case pressed.is(keyEnter):
		r.inDetails = true
	case pressed.is(keyUp):
		r.moveTo(r.position() - 1)
	case pressed.is(keyDown):
		r.moveTo(r.position() + 1)
	case pressed.is(keyTop):
		r.moveTo(-1)
	case pressed.is(keyBottom):
		r.moveTo(len(r.releases))
	default:
		r.details().press(pressed)
	}
}
