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
	tabCount
)

// firstTab returns the tab that says most about a release.
func firstTab(r *plan.Release) tab {
	switch {
	case r.Blocked:
		return summaryTab
	case len(r.Values) > 0:
		return valuesTab
	case r.Action == plan.Repair:
		return objectsTab
	default:
		return summaryTab
	}
}

func (t tab) bar(r *plan.Release) []report.Span {
	counts := [tabCount]int{valuesTab: len(r.Values), objectsTab: len(r.Objects), hooksTab: len(r.Hooks)}
	spans := []report.Span{space(1)}
	for i, name := range [tabCount]string{"Summary", "Values", "Objects", "Hooks"} {
		if counts[i] > 0 {
			name += " " + strconv.Itoa(counts[i])
		}
		if tab(i) == t {
			spans = append(spans, report.Selected.Of("["+name+"]"))
		} else {
			spans = append(spans, report.Faint.Of(" "+name+" "))
		}
	}
	return spans
}

func (t tab) rows(r *plan.Release) []report.Row {
	orElse := func(rows []report.Row, nothing string) []report.Row {
		if len(rows) == 0 {
			return report.Paragraph(report.Faint, 0, nothing)
		}
		return rows
	}
	switch t {
	case valuesTab:
		return sections(orElse(report.Values(r), "No value changes."), report.Findings(r, plan.Blocker, plan.Warning))
	case objectsTab:
		return orElse(report.Objects(r), "No object changes.")
	case hooksTab:
		return orElse(report.Hooks(r), "No hook will run.")
	default:
		return summary(r)
	}
}

func summary(r *plan.Release) []report.Row {
	var objects, hooks []report.Row
	for _, o := range r.Objects {
		objects = append(objects, report.ObjectLine(r, o))
	}
	for _, hook := range r.Hooks {
		hooks = append(hooks, report.HookLine(hook))
	}
	// The pane's title may be cut short, so the headline stands here in full.
	headline := []report.Row{{Mark: report.Glyph(r), Spans: report.Headline(r), Prose: true}}
	return sections(headline, report.Findings(r, plan.Blocker, plan.Warning), objects, hooks, report.Findings(r, plan.Note))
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
