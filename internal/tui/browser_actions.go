package tui

import (
	"context"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A Draft is a release's values on their way through an editor. They hold secrets.
type Draft interface {
	// Write makes the file, which only the user can read.
	Write() (path string, _ error)
	// Keep reads the file and removes it. It returns the plans of the values, or why there are none.
	Keep() (_ Source, whyNot string, _ error)
	// Discard removes the file, and drops the edit.
	Discard()
}

// An action is a key of the browser that leads to a plan.
type action struct {
	binding
	// word names it in the footer.
	word string
	// whyNot says why it cannot be started now, or returns "".
	whyNot func(b *Browser, now time.Time) string
	start  func(b *Browser, m *model, t Target) tea.Cmd
}

// actions are in the order of the help and of the footer.
func actions() []action {
	planning := func(source func(Cluster, Target) Source) func(*Browser, *model, Target) tea.Cmd {
		return func(b *Browser, m *model, t Target) tea.Cmd { return b.plan(m, source(b.cluster, t)) }
	}
	manifest := func(c Cluster, _ Target) Source { return c.Manifest() }
	edit := func(b *Browser, m *model, t Target) tea.Cmd { return b.edit(m, t, "") }
	return []action{
		{keyRepair, "repair", ofRelease(whyNoRepair), planning(Cluster.Repair)},
		{keyManifest, "plan", whyNoManifest, planning(manifest)},
		{keyEditLive, "edit", ofRelease(whyNotInstalled), edit},
		{keyRollBack, "revert", ofRelease(whyNoRevert), (*Browser).revert},
		{keyTest, "test", ofRelease(whyNoTest), planning(Cluster.Test)},
		{keyUninstall, "uninstall", ofRelease(whyNotInstalled), planning(Cluster.Uninstall)},
	}
}

func actionOf(pressed keyPress) *action {
	for _, a := range actions() {
		if pressed.is(a.binding) {
			return &a
		}
	}
	return nil
}

func whyNotInstalled(r *plan.LiveRelease) string {
	if r.Status == release.Uninstalled {
		return r.Name + " is uninstalled. r brings it back."
	}
	return ""
}

func whyNoRevert(r *plan.LiveRelease) string {
	if r.Revision == 1 && r.Status != release.Uninstalled {
		return r.Name + " has no earlier revision."
	}
	return ""
}

func whyNoRepair(r *plan.LiveRelease) string {
	switch inspection := r.Inspection; {
	case r.Status != release.Deployed:
		return fmt.Sprintf("Only a deployed revision has drift, and %d is %s.", r.Revision, r.Status)
	case inspection == nil:
		return "Its objects have not been read yet."
	case inspection.Error != "":
		return "Its objects could not be read."
	case inspection.Repair == nil && inspection.Count(plan.Unreadable) > 0:
		return "The objects that you may read have no drift. The others could not be checked."
	case inspection.Repair == nil:
		return r.Name + " has no drift."
	default:
		return ""
	}
}

func whyNoTest(r *plan.LiveRelease) string {
	switch inspection := r.Inspection; {
	case r.Status != release.Deployed && r.Status != release.Failed:
		return fmt.Sprintf("Revision %d is %s, and cannot be tested.", r.Revision, r.Status)
	case inspection != nil && inspection.Error == "" && inspection.Tests == 0:
		return "The chart of " + r.Name + " has no tests."
	default:
		return ""
	}
}

func whyNoManifest(b *Browser, _ time.Time) string {
	if !b.cluster.HasManifest() {
		return "There is no release.yaml here. The export command writes one."
	}
	return ""
}

// ofRelease adds the reasons that all actions on the release under the cursor share.
func ofRelease(whyNot func(*plan.LiveRelease) string) func(*Browser, time.Time) string {
	return func(b *Browser, now time.Time) string {
		switch r := b.current(); {
		case r == nil:
			return "There is no release under the cursor."
		case r.Condition(now) == plan.Busy && r.Status.Pending():
			return "Another run is at work on " + r.Name + "."
		default:
			return whyNot(r)
		}
	}
}

func (b *Browser) act(m *model, a *action) tea.Cmd {
	if b.message = a.whyNot(b, m.now); b.message != "" {
		return nil
	}
	var t Target
	if r := b.current(); r != nil {
		t = Target{ID: r.ID, Revision: r.Revision, Stuck: r.Condition(m.now) == plan.Stuck}
	}
	return a.start(b, m, t)
}

// helpRows says beside each action that is disabled why it is.
func (b *Browser) helpRows(now time.Time) []report.Row {
	var rows []report.Row
	for _, a := range actions() {
		row := helpRows([]binding{a.binding})[0]
		if why := a.whyNot(b, now); why != "" {
			row.Spans[0].Role, row.Spans[1].Role = report.Faint, report.Faint
			row.Note = report.Changed.Of(why)
		}
		rows = append(rows, row)
	}
	if b.unread != "" {
		why := report.Paragraph(report.Caution, 0, b.unread+" could not be read when the browser began:\n"+b.unreadWhy)
		rows = sections(why, rows)
	}
	return sections(rows, helpRows(browserKeys))
}

// plan opens a session in front of the list.
func (b *Browser) plan(m *model, source Source) tea.Cmd {
	session := NewSession(source)
	b.sessions = append(b.sessions, session)
	b.inDetails = false
	return m.push(session.Screen())
}

func (b *Browser) revert(m *model, t Target) tea.Cmd {
	var to int
	if b.inDetails && b.details.tab == liveHistoryTab {
		to = b.details.revision()
	}
	switch status := b.current().Status; {
	case to == t.Revision && status == release.Deployed:
		b.message = fmt.Sprintf("Revision %d is the deployed one. Put the cursor on an earlier one.", to)
		return nil
	case to == 0 && status == release.Uninstalled:
		to = t.Revision
	}
	return b.plan(m, b.cluster.Revert(t, to))
}

func (b *Browser) compare(m *model, from, to int) tea.Cmd {
	id := b.current().ID
	return m.await(fmt.Sprintf("Comparing revisions %d and %d", from, to), func(ctx context.Context) callback {
		compared, err := b.cluster.CompareRevisions(ctx, id, from, to)
		return func() tea.Cmd {
			if err != nil {
				return m.push(errorNotice("They cannot be compared", err))
			}
			return m.push(NewComparison(compared, false))
		}
	})
}

func (b *Browser) edit(m *model, t Target, chart string) tea.Cmd {
	return m.await("Looking for the chart of "+t.Name, func(ctx context.Context) callback {
		draft, lack, err := b.cluster.Edit(ctx, t, chart)
		return func() tea.Cmd {
			if lack != "" {
				return b.askForChart(m, t, lack)
			}
			if err != nil {
				return m.push(errorNotice("The values cannot be edited", err))
			}
			path, err := draft.Write()
			if err != nil {
				return m.push(errorNotice("The values cannot be edited", err))
			}
			return m.edit(path, 1, func(err error) callback { return b.edited(m, draft, err) })
		}
	})
}

func (b *Browser) askForChart(m *model, t Target, lack string) tea.Cmd {
	const advice = "Name the chart as you would to helm upgrade: a folder, an archive, repo/name or an oci:// address."
	m.push(newNotice("Which chart?", sections(
		report.Paragraph(report.Plain, 0, lack), report.Paragraph(report.Plain, 0, advice))))
	return m.push(&prompt{label: "chart: ", input: newInput(), accept: func(chart string) tea.Cmd {
		if m.pop(); chart == "" {
			return nil
		}
		return b.edit(m, t, chart)
	}})
}

// edited removes the draft's file at once, and plans it later, in the UI's own goroutine.
func (b *Browser) edited(m *model, draft Draft, editorErr error) callback {
	if editorErr != nil {
		draft.Discard()
		return func() tea.Cmd {
			b.message = "The editor failed, so nothing is planned: " + editorErr.Error()
			return nil
		}
	}
	source, whyNot, err := draft.Keep()
	return func() tea.Cmd {
		switch {
		case err != nil:
			return m.push(errorNotice("The edited values cannot be read", err))
		case whyNot != "":
			b.message = whyNot
		case m.top() == b: // Keys that were typed ahead may have left it.
			return b.plan(m, source)
		}
		return nil
	}
}
