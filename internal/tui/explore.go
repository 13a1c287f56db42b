package tui

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// explore handles the keys that look deeper into the release under the cursor.
func (r *review) explore(m *model, pressed tea.KeyMsg) (_ tea.Cmd, handled bool) {
	switch {
	case key.Matches(pressed, keys.search):
		m.screen = &prompt{review: r, label: "/", entered: func(text string) {
			r.pattern = searchFor(text)
			r.findMatch(0, 1)
		}}
	case key.Matches(pressed, keys.next):
		r.next(1)
	case key.Matches(pressed, keys.previous):
		r.next(-1)
	case key.Matches(pressed, keys.computed):
		r.computed, r.tab, r.tabPicked = !r.computed, valuesTab, true
	case key.Matches(pressed, keys.split):
		r.split = !r.split
		r.inDetails = r.inDetails || r.split
	case key.Matches(pressed, keys.trace):
		return r.trace(m), true
	case key.Matches(pressed, keys.edit):
		return r.edit(), true
	case r.tab == historyTab && r.inDetails && key.Matches(pressed, keys.fold, keys.revert):
		if row := r.details().row(); row != nil && row.Revision > 0 {
			return m.planRevert(r, r.current().ID, row.Revision), true
		}
	default:
		return nil, false
	}
	return nil, true
}

// findMatch goes through the tabs of all releases, in steps of 1 or -1, to the
// first that has a match. It starts skip steps from here.
func (r *review) findMatch(skip, step int) {
	if r.pattern == nil {
		return
	}
	const tabs = int(historyTab) // History is no part of the plan.
	cursor, shown, pages := r.cursor, r.tab, len(r.releases)*tabs
	for i := range pages {
		at := (cursor*tabs + min(int(shown), tabs-1) + (skip+i)*step + pages) % pages
		r.cursor, r.tab = at/tabs, tab(at%tabs)
		if details := r.details(); len(details.matches) > 0 {
			r.inDetails, r.tabPicked, details.seek = true, true, step
			return
		}
	}
	r.cursor, r.tab, r.pattern, r.message = cursor, shown, nil, "Nothing in this plan matches."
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
	value, id := r.value(), r.current().ID
	if value == nil {
		return nil
	}
	n := newNotice("What "+value.Path.String()+" changes", report.Paragraph(report.Faint, 0, "Rendering without this change…"), r)
	m.screen, n.pager.split, n.pager.unfolded = n, r.split, true
	return func() tea.Msg {
		traced, err := r.proposal.Trace(id, value.Path)
		if err != nil {
			return rowsMsg{&n.pager, report.Paragraph(report.Danger, 0, err.Error())}
		}
		rows := sections(report.Objects(traced), report.Hooks(traced))
		return rowsMsg{&n.pager, orElse(rows, "By itself it changes no object. The chart may not use it, or only together with another value.")}
	}
}

// loadHistory starts reading the release's revisions when their tab first shows.
func (r *review) loadHistory(m *model) tea.Cmd {
	if len(r.releases) == 0 || r.tab != historyTab || r.current().Revision.From == 0 || r.historyAsked[r.current().ID] {
		return nil
	}
	id, details := r.current().ID, r.details()
	r.historyAsked[id] = true
	return func() tea.Msg {
		records, err := m.options.Planner.History(m.ctx, id)
		if err != nil {
			return rowsMsg{details, report.Paragraph(report.Danger, 0, err.Error())}
		}
		return rowsMsg{details, sections(report.History(records, time.Now()), report.Paragraph(report.Faint, 0, "enter on a revision shows the plan of going back to it."))}
	}
}

func (r *review) edit() tea.Cmd {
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
	return tea.ExecProcess(editor(file, line), func(err error) tea.Msg { return editedMsg{r, err} })
}

// editor returns the user's editor on a line of a file. No shell is involved.
func editor(file string, line int) *exec.Cmd {
	words := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi"))
	if !filepath.IsAbs(file) {
		file = "." + string(filepath.Separator) + file // So that its name is no flag.
	}
	place := []string{"+" + strconv.Itoa(line), file}
	switch filepath.Base(words[0]) {
	case "code", "codium", "cursor":
		place = []string{"--goto", fmt.Sprintf("%s:%d", file, line)}
	case "subl", "zed", "hx":
		place = []string{fmt.Sprintf("%s:%d", file, line)}
	}
	return exec.Command(words[0], slices.Concat(words[1:], place)...)
}
