package tui

import (
	"os"
	"strconv"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// explore handles the keys that look deeper into the release under the cursor.
func (r *review) explore(m *model, pressed keyPress) tea.Cmd {
	switch {
	case pressed.is(keySearch):
		m.push(&prompt{label: "/", input: newInput(), accept: func(text string) tea.Cmd {
			r.pattern = searchFor(text)
			r.findMatch(0, 1)
			return nil
		}})
	case pressed.is(keyNext):
		r.next(1)
	case pressed.is(keyPrevious):
		r.next(-1)
	case pressed.is(keyComputed):
		r.computed = !r.computed
		r.pickTab(valuesTab)
	case pressed.is(keySplit):
		r.split = !r.split
		r.inDetails = r.inDetails || r.split
	case pressed.is(keyTrace):
		return r.trace(m)
	case pressed.is(keyEdit):
		return r.edit(m)
	case pressed.is(keyVersions):
		return r.listVersions(m)
	case pressed.is(keyWrite):
		return r.offerWrite(m)
	default:
		r.navigate(pressed)
	}
	return nil
}

// findMatch goes through the tabs of all releases, in steps of 1 or -1, to the
// first that has a match. It starts skip steps from here.
func (r *review) findMatch(skip, step int) {
	if r.pattern == nil {
		return
	}
	tabs := int(min(r.tabs(), historyTab)) // History is no part of the plan.
	cursor, shown, onOverview := r.cursor, r.tab, r.onOverview
	if onOverview { // It has nothing that the releases lack.
		r.onOverview, r.tab, skip = false, summaryTab, 0
	}
	from := cursor*tabs + min(int(r.tab), tabs-1)
	pages := len(r.releases) * tabs
	for i := range pages {
		at := (from + (skip+i)*step + pages) % pages
		r.cursor, r.tab = at/tabs, tab(at%tabs)
		if details := r.details(); len(details.matches) > 0 {
			r.inDetails = true
			r.tabPicked = true
			details.seek = step
			return
		}
	}
	r.cursor, r.tab, r.onOverview = cursor, shown, onOverview
	r.pattern = nil
	r.message = "Nothing in this plan matches."
}

// next goes to the next change of this tab, or to the next match of any.
func (r *review) next(step int) {
	r.inDetails = true
	if !r.details().next(step > 0) {
		r.findMatch(1, step)
	}
}

// value returns the changed value under the cursor, or says how to get to one.
func (r *review) value() *plan.Field {
	if row := r.details().row(); r.inDetails && r.tab == valuesTab && row != nil && row.Value != nil {
		return row.Value
	}
	r.message = "Put the cursor on a changed value first: Values, then enter or n."
	return nil
}

func (r *review) trace(m *model) tea.Cmd {
	value := r.value()
	if value == nil {
		return nil
	}
	id := r.current().ID
	n := newNotice("What "+value.Path.String()+" changes", orElse(nil, "Rendering without this change…"))
	n.pager.split = r.split
	n.pager.unfolded = true
	m.push(n)
	return n.pager.load(m, func() ([]report.Row, error) {
		traced, err := r.run.Trace(id, value.Path)
		if err != nil {
			return nil, err
		}
		return orElse(sections(report.Objects(traced), report.Hooks(traced)),
			"By itself it changes no object. The chart may not use it, or only together with another value."), nil
	})
}

// open starts reading the release's revisions when their tab first shows.
func (r *review) open(m *model) tea.Cmd {
	if len(r.releases) == 0 || r.tab != historyTab || r.current().Revision.From == 0 || r.details().requested {
		return nil
	}
	id := r.current().ID
	return r.details().load(m, func() ([]report.Row, error) {
		records, err := r.session.source.History(m.ctx, id)
		help := orElse(nil, "enter on a revision shows the plan of going back to it.")
		return sections(report.History(records, time.Now()), help), err
	})
}

func (r *review) edit(m *model) tea.Cmd {
	value := r.value()
	if value == nil {
		return nil
	}
	colon := strings.LastIndexByte(value.Source, ':')
	file := value.Source[:max(colon, 0)]
	line, err := strconv.Atoi(value.Source[colon+1:])
	if _, missing := os.Stat(file); err != nil || missing != nil {
		r.message = "This value does not stand in a file."
		return nil
	}
	return m.edit(file, line, func(err error) callback { return r.edited(m, err) })
}

func (r *review) edited(m *model, err error) callback {
	return func() tea.Cmd {
		if err != nil {
			r.message = "The editor failed: " + err.Error()
		} else if m.top() == r { // Keys that were typed ahead may have left it.
			return m.push(r.session.Screen())
		}
		return nil
	}
}
