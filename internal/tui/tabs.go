package tui

import (
	"strconv"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A tab is one view of a release's plan.
type tab int

const (
	summaryTab tab = iota
	valuesTab
	objectsTab
	hooksTab
	historyTab
	tabCount
)

// firstTab returns the tab that says most about a release.
func firstTab(r *plan.Release) tab {
	switch {
	case r.Blocked, r.Error != "", r.Chart.Step != "", len(r.UpgradeNotes) > 0:
	case len(r.Values) > 0:
		return valuesTab
	case r.Action == plan.Repair:
		return objectsTab
	}
	return summaryTab
}

// A tabLabel is the name of a tab, and how many things it has to tell of.
type tabLabel struct {
	name  string
	count int
}

func tabLabels(r *plan.Release, computed bool) []tabLabel {
	values := tabLabel{"Values", len(r.Values)}
	if computed {
		values = tabLabel{"Computed", len(r.Computed)}
	}
	hooks := tabLabel{"Hooks", len(r.Hooks) + len(r.Commands)}
	return []tabLabel{{"Summary", 0}, values, {"Objects", len(r.Objects)}, hooks, {"History", 0}}
}

// tabBar names the tabs, with their counts if those fit.
func tabBar(labels []tabLabel, shown, width int) []report.Span {
	bar := func(withCounts bool) []report.Span {
		spans := []report.Span{space(1)}
		for i, label := range labels {
			if label.count > 0 && withCounts {
				label.name += " " + strconv.Itoa(label.count)
			}
			if i == shown {
				spans = append(spans, report.Selected.Of("["+label.name+"]"))
			} else {
				spans = append(spans, report.Faint.Of(" "+label.name+" "))
			}
		}
		return spans
	}
	if counted := bar(true); widthOf(counted) <= width {
		return counted
	}
	return bar(false)
}

func (t tab) rows(r *plan.Release, computed bool) []report.Row {
	switch {
	case t == valuesTab && computed:
		return orElse(report.ComputedValues(r), "No computed value changes.")
	case t == valuesTab:
		return sections(orElse(report.Values(r), "No value changes."), report.Findings(r, plan.Blocker, plan.Warning))
	case t == objectsTab:
		return orElse(report.Objects(r), "No object changes.")
	case t == hooksTab:
		return orElse(sections(report.Hooks(r), report.Commands(r)), "No hook will run.")
	case t == historyTab && r.Revision.From == 0:
		return orElse(nil, "It has no revisions yet.")
	case t == historyTab:
		return orElse(nil, "Reading its revisions…")
	default:
		return summary(r)
	}
}

func orElse(rows []report.Row, nothing string) []report.Row {
	if len(rows) == 0 {
		return report.Paragraph(report.Faint, 0, nothing)
	}
	return rows
}

func summary(r *plan.Release) []report.Row {
	var objects, hooks []report.Row
	for _, o := range r.Objects {
		objects = append(objects, report.ObjectLine(r, o))
		objects = append(objects, report.Casualties(r, o.Ref.String(), o.AlsoDeletes)...)
	}
	for _, hook := range r.Hooks {
		hooks = append(hooks, report.HookLine(hook))
		hooks = append(hooks, report.Casualties(r, hook.String(), hook.AlsoDeletes)...)
	}
	return orElse(sections(report.Paragraph(report.Danger, 0, r.Error),
		report.Findings(r, plan.Blocker, plan.Warning), report.Impact(r, plan.Warning), report.Images(r),
		report.Impact(r, plan.Note), report.UpgradeNotes(r), objects, hooks, report.Commands(r),
		report.Findings(r, plan.Note), report.LeftOut(r.LeftOut)), "No object changes.")
}

func headline(r *plan.Release) report.Row {
	return report.Prose(report.Glyph(r), report.Headline(r)...)
}

// sections joins groups of rows with an empty line between them.
func sections(groups ...[]report.Row) []report.Row {
	var rows []report.Row
	for _, group := range groups {
		if len(rows) > 0 && len(group) > 0 {
			rows = append(rows, report.Row{})
		}
		rows = append(rows, group...)
	}
	return rows
}
