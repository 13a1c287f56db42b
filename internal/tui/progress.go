package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// progress is the screen that follows an apply, and then shows its result.
type progress struct {
	session *Session
	run     Run
	// outcome has the newest event about each release as a whole.
	outcome plan.Outcome
	started map[release.ID]time.Time
	// objects has the newest event about each object that was waited for.
	objects map[release.ID][]plan.Event
	// logs has what hooks and commands have printed.
	logs []report.Row
	// title is set once the apply has ended.
	title report.Span
	pager pager
}

func newProgress(r *review, approved []release.ID) *progress {
	p := &progress{
		session: r.session,
		run:     r.run,
		started: map[release.ID]time.Time{},
		objects: map[release.ID][]plan.Event{},
	}
	for _, id := range approved {
		p.outcome = append(p.outcome, plan.Event{ID: id, Action: r.plan.Release(id).Action})
	}
	return p
}

func (p *progress) observe(event plan.Event, now time.Time) {
	if event.Object == nil {
		if i := slices.IndexFunc(p.outcome, func(e plan.Event) bool { return e.ID == event.ID }); i >= 0 {
			p.outcome[i] = event
		} else { // It is of an earlier round, and its cleanup has failed.
			p.outcome = append(p.outcome, event)
		}
		p.started[event.ID] = now
		return
	}
	if event.Log != "" {
		p.logs = append(p.logs, report.Event(event)...)
		if event.Object.Kind != plan.CommandKind { // The log of a command also tells of its end.
			return
		}
	}
	objects := p.objects[event.ID]
	if i := slices.IndexFunc(objects, func(e plan.Event) bool { return *e.Object == *event.Object }); i >= 0 {
		objects[i] = event
	} else {
		p.objects[event.ID] = append(objects, event)
	}
}

// finish shows the result, with the blockers of the next round if that has a plan.
func (p *progress) finish(next *plan.Plan) {
	var problems, notes []report.Row
	result := p.run.Result()
	failed := result.Failed() || result.Stuck != nil
	p.title = report.Added.Of("Done")
	if undo := result.Undo; undo != nil && undo.Plan != nil {
		failed = p.outcome.HalfDone()
		if !undo.Whole() {
			p.title = report.Caution.Of("Not wholly taken back")
		}
		for _, name := range undo.Irreversible() {
			problems = append(problems, report.Prose(report.Danger.Of("✗"), report.Plain.Of(name+" cannot be taken back.")))
		}
	} else if result.Stuck != nil {
		problems = report.Paragraph(report.Danger, 0, "The next round cannot be applied: "+result.Stuck.Error())
	}
	if next != nil {
		for _, r := range next.Releases {
			problems = append(problems, report.Findings(&r, plan.Blocker)...)
		}
	}
	if failed {
		p.title = report.Danger.Of("Failed")
	} else if p.outcome.In(plan.Refused) != nil {
		p.title = report.Danger.Of("Refused")
	}
	for _, event := range p.outcome {
		notes = append(notes, report.Notes(event)...)
	}
	p.pager.show(sections(problems, report.Outcome(p.outcome), p.logs, notes))
}

func (p *progress) canUndo() bool {
	result := p.run.Result()
	reversible := func(e plan.Event) bool { return e.Action != plan.Test && e.Action != plan.Repair }
	return result.Failed() && (result.Undo == nil || result.Undo.Err != nil) &&
		slices.ContainsFunc(result.Outcome, reversible)
}

func (p *progress) planUndo(m *model) tea.Cmd {
	result := p.run.Result()
	reason := "Taking the run back:"
	if result.Stuck != nil {
		reason += " " + result.Stuck.Error()
	}
	for _, e := range result.Outcome {
		if e.Stage == plan.Failed || e.Stage == plan.Refused {
			reason += fmt.Sprintf(" %s %s: %s", e.ID, e.Stage, e.Message)
		}
	}
	return p.session.planAside(m, p.run, p.run.PlanUndo, strings.ReplaceAll(reason, "\n", " "))
}

func (p *progress) press(m *model, pressed keyPress) tea.Cmd {
	switch {
	case p.pager.press(pressed), p.title.Text == "":
	case pressed.is(keyQuit, keyFold, keyBack):
		return m.leave()
	case pressed.is(keyReplan):
		return m.push(p.session.Screen())
	case pressed.is(keyUndo) && p.canUndo():
		return p.planUndo(m)
	}
	return nil
}

func (p *progress) view(c canvas) frame {
	title := p.title
	hints := []hint{keyUndo.hint("plan taking the run back"), keyReplan.hint("plan again"), c.leaveHint}
	if title.Text == "" {
		p.pager.show(p.liveRows(c))
		title = report.Strong.Of("Applying")
		hints = []hint{keyInterrupt.hint("stop")}
		if c.stopping {
			title = report.Caution.Of("Stopping")
			hints[0].word = "leave at once, which may leave a release pending"
		}
	} else if !p.canUndo() {
		hints = hints[1:]
	}
	status := report.Plain.Sprintf("%d of %d applied", len(p.outcome.In(plan.Applied)), len(p.outcome))
	return frame{status: []report.Span{status}, body: c.page(&p.pager, title), hints: hints}
}

// liveRows puts the releases at work first, so that they show in any window.
func (p *progress) liveRows(c canvas) []report.Row {
	var working, waiting, ended []report.Row
	for _, last := range p.outcome {
		name := report.Strong.Of(last.ID.String())
		switch last.Stage {
		case "":
			waiting = append(waiting, report.Marked(report.Faint.Of("·"), name, report.Faint.Of("  waiting")))
			waiting = append(waiting, p.activities(last.ID)...) // It may be prepared for.
		case plan.Started:
			elapsed := report.Faint.Sprintf("  %s", c.now.Sub(p.started[last.ID]).Truncate(time.Second))
			working = append(working, report.Marked(c.spinner(), name, report.Accent.Sprintf("  %s", last.Action), elapsed))
			working = append(working, p.activities(last.ID)...)
		default:
			ended = append(ended, report.Event(last)...)
		}
	}
	return sections(slices.Concat(working, waiting, ended), p.logs)
}

func (p *progress) activities(id release.ID) (rows []report.Row) {
	for _, event := range p.objects[id] {
		row := report.Activity(event)
		rows = append(rows, report.Prose(space(0), slices.Insert(row.Spans, 0, row.Mark, space(1))...))
	}
	return rows
}
