package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// picker is the screen on which another version of a release's chart is chosen.
type picker struct {
	session *Session
	id      release.ID
	offer   versions.Offer
	// choices end with the version that the files give.
	choices     versions.List
	planned     string
	cursor, top int
	// height is how many choices were last shown.
	height int
}

// listVersions opens the picker for the release under the cursor.
func (r *review) listVersions(m *model) tea.Cmd {
	s, id := r.session, r.current().ID
	if s.source.Versions == nil || r.aside {
		r.message = "Only a plan of a manifest can take another version."
		return nil
	}
	return m.await("Listing the versions of "+id.Name, func(ctx context.Context) callback {
		offer, err := s.source.Versions.Offer(ctx, id)
		return func() tea.Cmd {
			trial, tried := trialOf(s.trials, id)
			switch {
			case err != nil:
				return m.push(errorNotice(id.Name+" has no versions to choose from", err))
			case len(offer.Newer) == 0 && !tried:
				r.message = fmt.Sprintf("%s %s is the newest version.", offer.Chart, offer.Wanted)
				return nil
			}
			p := &picker{session: s, id: id, offer: offer, planned: cmp.Or(trial.Version, offer.Wanted)}
			p.choices = append(slices.Clone(offer.Newer), versions.Published{Version: offer.Wanted})
			// It starts where bump would go, so that a major version is crossed only on purpose.
			start := cmp.Or(trial.Version, offer.Newer.Newest(offer.Wanted, versions.Minor, true))
			p.cursor = max(slices.IndexFunc(p.choices, func(c versions.Published) bool { return c.Version == start }), 0)
			return m.push(p)
		}
	})
}

func (r *review) versionHints() []hint {
	if r.session.source.Versions == nil {
		return nil
	}
	return []hint{keyVersions.hint("versions")}
}

func (p *picker) press(m *model, pressed keyPress) tea.Cmd {
	switch {
	case pressed.is(keyBack, keyVersions):
		m.pop()
	case pressed.is(keyQuit):
		return m.leave()
	case pressed.Type == tea.KeyEnter:
		m.pop()
		trials := p.session.without(p.id)
		if chosen := p.choices[p.cursor].Version; chosen != p.offer.Wanted {
			trials = append(trials, versions.Trial{ID: p.id, Version: chosen, Wanted: p.offer.Wanted})
		}
		return m.push(p.session.screenWith(trials))
	default:
		p.cursor = cursorAfter(pressed, p.cursor, len(p.choices), p.height)
	}
	return nil
}

func (p *picker) view(c canvas) frame {
	table := [][]report.Span{{
		report.Faint.Of("VERSION"), report.Faint.Of("STEP"), report.Faint.Of("APP"), report.Faint.Of("DATE"), space(0),
	}}
	widths := make([]int, len(table[0]))
	for i, choice := range p.choices {
		table = append(table, p.cells(choice, i == p.cursor))
		for column, cell := range table[i+1] {
			if cell.Text != "" {
				widths[column] = max(widths[column], widthOf([]report.Span{cell}), len(table[0][column].Text))
			}
		}
	}
	line := func(row int) string {
		return c.line(c.width-2, append([]report.Span{pointer(row-1 == p.cursor)}, tableRow(table[row], widths, 3)...)...)
	}
	p.height = c.height - 3
	p.top = scrolled(p.top, p.cursor, len(p.choices), p.height)
	lines := []string{line(0)}
	for i := p.top; i < min(p.top+p.height, len(p.choices)); i++ {
		lines = append(lines, line(i+1))
	}
	position := listPosition(p.cursor, len(p.choices), p.height)
	title := []report.Span{report.Strong.Of(p.id.String()), report.Plain.Of("  versions of " + p.offer.Chart)}
	if p.offer.Deprecated {
		title = append(title, report.Caution.Of("  deprecated"))
	}
	return frame{
		body:  c.box(c.width, true, title, lines, position),
		hints: []hint{{"enter", "plan it, and write nothing"}, backHint, c.leaveHint},
	}
}

func (p *picker) cells(choice versions.Published, underCursor bool) []report.Span {
	step := versions.Between(p.offer.Wanted, choice.Version)
	version, stepRole, remark := report.Plain, report.Plain, ""
	if underCursor {
		version = report.Selected
	}
	if step == versions.Major {
		stepRole = report.Caution
	}
	switch choice.Version {
	case p.offer.Wanted:
		remark = "from the files"
	case p.planned:
		remark = "planned"
	}
	return []report.Span{
		version.Of(choice.Version), stepRole.Of(step.String()),
		report.Plain.Of(choice.AppVersion), report.Faint.Of(choice.Date), report.Accent.Of(remark),
	}
}
