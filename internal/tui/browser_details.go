package tui

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A liveTab is one view of a live release.
type liveTab int

const (
	healthTab liveTab = iota
	driftTab
	liveValuesTab
	notesTab
	liveHistoryTab
	liveTabCount
)

// liveDetails is the pane that shows the release under the browser's cursor.
type liveDetails struct {
	cluster  Cluster
	tab      liveTab
	computed bool
	pattern  *regexp.Regexp

	// of is the release as the pagers show it.
	of        plan.LiveRelease
	condition plan.Condition
	pagers    map[livePage]*pager
	// history is nil until it is read, and marked is the one of its revisions that the user has marked.
	history []plan.Record
	marked  int
}

type livePage struct {
	tab      liveTab
	computed bool
}

func (d *liveDetails) page(t liveTab) *pager {
	at := livePage{t, d.computed && t == liveValuesTab}
	if d.pagers[at] == nil {
		d.pagers[at] = &pager{rows: orElse(nil, "Reading…")}
	}
	return d.pagers[at]
}

// pager returns the pager of the current tab.
func (d *liveDetails) pager() *pager {
	p := d.page(d.tab)
	p.search(d.pattern)
	return p
}

// follow shows a release as it is now, and starts reading what the tab needs.
func (d *liveDetails) follow(m *model, r *plan.LiveRelease) tea.Cmd {
	was := d.of
	d.of = *r
	if moved := was.ID != r.ID || was.Revision != r.Revision || was.Status != r.Status; moved {
		d.pagers, d.history, d.marked = map[livePage]*pager{}, nil, 0
	}
	// Time alone can make it stuck.
	if condition := r.Condition(m.now); was != *r || condition != d.condition {
		d.condition = condition
		d.showInspection(m.now)
	}
	id, revision, computed := r.ID, r.Revision, d.computed
	switch p := d.page(d.tab); {
	case !p.due(m.now):
	case d.tab == liveValuesTab:
		return p.load(m, func() ([]report.Row, error) {
			fields, err := d.cluster.Values(m.ctx, id, revision, computed)
			return orElse(report.ValueListing(fields), "It has no values of its own. c shows the chart's defaults."), err
		})
	case d.tab == liveHistoryTab:
		return d.loadHistory(m, p)
	}
	return nil
}

func (d *liveDetails) showInspection(now time.Time) {
	trouble, inspection := report.Trouble(&d.of, now), d.of.Inspection
	if inspection == nil {
		d.page(healthTab).show(sections(trouble, orElse(nil, "Reading its objects…")))
		return
	}
	d.page(healthTab).show(orElse(sections(trouble, report.Health(&d.of)), "It has no objects."))
	noNotes := cmp.Or(inspection.Error, whyNotInstalled(&d.of), "Its chart has no notes.")
	d.page(notesTab).show(orElse(report.Paragraph(report.Plain, 0, inspection.Notes), noNotes))
	drift := orElse(nil, whyNoRepair(&d.of))
	if inspection.Repair != nil {
		drift = sections(orElse(nil, "The cluster has the - lines. R plans bringing back the + lines."),
			report.Objects(inspection.Repair))
	}
	d.page(driftTab).show(drift)
}

func (d *liveDetails) loadHistory(m *model, p *pager) tea.Cmd {
	p.requested, p.failed = true, time.Time{}
	id := d.of.ID
	return m.background(func() callback {
		records, err := d.cluster.History(m.ctx, id)
		return func() tea.Cmd {
			if err != nil {
				p.fail(err, m.now)
			} else if p == d.page(liveHistoryTab) { // The cursor may have moved on.
				d.history = records
				d.showHistory()
			}
			return nil
		}
	})
}

// showHistory has one row for each revision, so that each key press moves to the next.
func (d *liveDetails) showHistory() {
	rows := report.HistoryRows(d.history, time.Now())
	for i := range rows {
		if rows[i].Revision == d.marked {
			rows[i].Mark = report.Selected.Of("●")
		}
	}
	d.page(liveHistoryTab).show(rows)
}

// choose handles the keys that choose a tab, and reports whether it did.
func (d *liveDetails) choose(pressed keyPress) bool {
	switch {
	case pressed.is(keyNextTab):
		d.tab = (d.tab + 1) % liveTabCount
	case pressed.is(keyPreviousTab):
		d.tab = (d.tab + liveTabCount - 1) % liveTabCount
	case pressed.is(keyValues):
		d.tab, d.computed = liveValuesTab, false
	case pressed.is(keyComputed):
		d.tab, d.computed = liveValuesTab, !d.computed || d.tab != liveValuesTab
	case pressed.is(keyDrift):
		d.tab = driftTab
	case pressed.is(keyHistory):
		d.tab = liveHistoryTab
	default:
		return false
	}
	return true
}

// search goes to the first match in the tab, or says that there is none.
func (d *liveDetails) search(text string) (message string) {
	d.pattern = searchFor(text)
	if p := d.pager(); len(p.matches) > 0 {
		p.seek = 1
	} else if text != "" {
		d.pattern = nil
		return "Nothing in this tab matches."
	}
	return ""
}

// revision returns the revision under the cursor, or 0.
func (d *liveDetails) revision() int {
	if row := d.pager().row(); row != nil {
		return row.Revision
	}
	return 0
}

// pick takes the revision under the cursor, and returns the two to compare once there are two.
// Without marking, the other is the one before it.
func (d *liveDetails) pick(marking bool) (from, to int, message string) {
	here := d.revision()
	at := slices.IndexFunc(d.history, func(r plan.Record) bool { return r.Revision == here })
	if at < 0 {
		return 0, 0, ""
	}
	defer d.showHistory()
	switch other := d.marked; {
	case other == here && marking:
		d.marked = 0
	case other != 0 && other != here:
		d.marked = 0
		return min(other, here), max(other, here), ""
	case marking:
		d.marked = here
		message = "Revision " + strconv.Itoa(here) + " is marked. Mark another to see their diff."
	case at == 0:
		message = "The history has no revision before " + strconv.Itoa(here) + "."
	default:
		return d.history[at-1].Revision, here, ""
	}
	return 0, 0, message
}

func (d *liveDetails) tabLabels() []tabLabel {
	labels := []tabLabel{{name: "Objects"}, {name: "Drift"}, {name: "Values"}, {name: "Notes"}, {name: "History"}}
	if d.computed {
		labels[liveValuesTab].name = "Computed"
	}
	if inspection := d.of.Inspection; inspection != nil {
		labels[healthTab].count = len(inspection.Objects)
		if inspection.Repair != nil {
			labels[driftTab].count = len(inspection.Repair.Objects)
		}
	}
	return labels
}
