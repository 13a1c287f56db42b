package tui

import (
	"slices"
	"time"

	"github.com/charmbracelet/bubbles/key"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// progress is the screen that follows an apply, and then shows its result.
type progress struct {
	releases           []*releaseProgress
	stopping, finished bool
	// undoes marks the taking back of a failed run.
	undoes bool
	pager  pager
}

type releaseProgress struct {
	// last is the newest event about the release as a whole.
	last    plan.Event
	started time.Time
	// objects holds the newest event about each object that was waited for.
	objects []plan.Event
}

func newProgress(p *plan.Plan, approved []release.ID) *progress {
	var screen progress
	for _, id := range approved {
		screen.releases = append(screen.releases, &releaseProgress{last: plan.Event{ID: id, Action: p.Release(id).Action}})
	}
	return &screen
}

func (p *progress) observe(event plan.Event, now time.Time) {
	r := p.releases[slices.IndexFunc(p.releases, func(r *releaseProgress) bool { return r.last.ID == event.ID })]
	if event.Object == nil {
		r.last, r.started = event, now
	} else if i := slices.IndexFunc(r.objects, func(e plan.Event) bool { return *e.Object == *event.Object }); i >= 0 {
		r.objects[i] = event
	} else {
		r.objects = append(r.objects, event)
	}
}

func (p *progress) finish() {
	p.finished = true
	var results, notes []report.Row
	for _, r := range p.releases {
		results, notes = append(results, report.Event(r.last)...), append(notes, report.Notes(r.last)...)
	}
	p.pager.show(sections(results, notes))
}

func (p *progress) press(m *model, pressed tea.KeyMsg) tea.Cmd {
	switch {
	case p.pager.press(pressed), !p.finished:
	case key.Matches(pressed, keys.quit, keys.fold, keys.back):
		return m.quit()
	case key.Matches(pressed, keys.replan):
		return m.planAll(p)
	case key.Matches(pressed, keys.undo) && p.canUndo():
		return m.planUndo(p)
	}
	return nil
}

func (p *progress) halfDone() bool {
	outcome := make(plan.Outcome, len(p.releases))
	for i, r := range p.releases {
		outcome[i] = r.last
	}
	return outcome.HalfDone()
}

func (p *progress) canUndo() bool { return p.halfDone() && !p.undoes }

func (p *progress) count(stages ...plan.Stage) int {
	var n int
	for _, r := range p.releases {
		if slices.Contains(stages, r.last.Stage) {
			n++
		}
	}
	return n
}

func (p *progress) view(c canvas) frame {
	f := frame{status: []report.Span{report.Plain.Sprintf("%d of %d applied", p.count(plan.Applied), len(p.releases))}}
	title := report.Added.Of("Done")
	f.hints = []hint{hintFor(keys.replan, "plan again"), hintFor(keys.quit, "quit")}
	switch {
	case !p.finished:
		p.pager.show(p.liveRows(c))
		title, f.hints = report.Strong.Of("Applying"), []hint{hintFor(keys.interrupt, "stop")}
		if p.stopping {
			title, f.hints = report.Caution.Of("Stopping"), []hint{hintFor(keys.interrupt, "leave at once, which may leave a release pending")}
		}
	case p.halfDone():
		title = report.Danger.Of("Failed")
		if p.canUndo() {
			f.hints = slices.Insert(f.hints, 0, hintFor(keys.undo, "plan taking the run back"))
		}
	case p.count(plan.Refused) > 0:
		title = report.Danger.Of("Refused")
	}
	f.body = c.page(&p.pager, title)
	return f
}

// liveRows puts the releases at work first, so that they show in any window.
func (p *progress) liveRows(c canvas) []report.Row {
	var working, waiting, ended []report.Row
	for _, r := range p.releases {
		name := report.Strong.Of(r.last.ID.String())
		switch r.last.Stage {
		case "":
			waiting = append(waiting, report.Row{Mark: report.Faint.Of("·"), Spans: []report.Span{name, report.Faint.Of("  waiting")}})
		case plan.Started:
			elapsed := c.now.Sub(r.started).Truncate(time.Second)
			working = append(working, report.Row{Mark: c.spinner(), Spans: []report.Span{name, report.Accent.Sprintf("  %s", r.last.Action), report.Faint.Sprintf("  %s", elapsed)}})
			for _, event := range r.objects {
				row := report.Activity(event)
				row.Mark, row.Spans = report.Span{}, append([]report.Span{row.Mark, space(1)}, row.Spans...)
				working = append(working, row)
			}
		default:
			ended = append(ended, report.Event(r.last)...)
		}
	}
	return slices.Concat(working, waiting, ended)
}
