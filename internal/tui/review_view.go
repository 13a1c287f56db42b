package tui

import (
	"fmt"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// Below these widths the list and the details take turns. Two sides of a diff need
// more room than one.
const minTwoPanes, minTwoPanesSplit = 70, 140

func (r *review) view(c canvas) frame {
	f := frame{status: report.Tally(r.plan.Releases), hints: append(r.hints(), keyHelp.hint("help"), c.leaveHint)}
	if r.message != "" {
		f.message = []report.Span{report.Caution.Of(r.message)}
	}
	banner := append(r.banner(c), r.trialBanner(c)...)
	c.height -= len(banner)
	switch {
	case len(r.releases) == 0, c.width < minTwoPanes && !r.inDetails:
		f.body = r.listPane(c, c.width)
	case c.width < minTwoPanes, c.width < minTwoPanesSplit && (r.split || r.onOverview) && r.inDetails:
		f.body = r.detailPane(c, c.width)
	default:
		listWidth := r.listWidth(c.width)
		f.body = r.listPane(c, listWidth)
		for i, line := range r.detailPane(c, c.width-listWidth) {
			f.body[i] += line
		}
	}
	f.body = append(banner, f.body...)
	return f
}

// banner has the start of the reason for an undo. The screen below has all of it.
func (r *review) banner(c canvas) (lines []string) {
	const maxLines, minPaneHeight = 3, 5
	for _, spans := range breakSpans([]report.Span{report.Danger.Of(r.undoReason)}, c.width-1, true) {
		if r.undoReason != "" && len(lines) < min(maxLines, c.height-minPaneHeight) {
			lines = append(lines, " "+c.line(c.width-1, spans...))
		}
	}
	return lines
}

func (r *review) listWidth(total int) int {
	const narrowest, borders = 20, 4
	width := narrowest
	for _, rel := range r.releases {
		width = max(width, widthOf(append(r.entry(rel, false), badge(rel)))+borders)
	}
	return min(width, total/3)
}

func (r *review) listPane(c canvas, width int) []string {
	var lines []string
	if r.hasOverview() {
		lines = append(lines, c.line(width-2, r.overviewEntry()...))
	}
	height := c.height - 2 - len(lines)
	r.listTop = scrolled(r.listTop, r.cursor, len(r.releases), height)
	title := []report.Span{report.Strong.Of("Releases")}
	if r.filter != "" {
		title = []report.Span{report.Strong.Of("Filter "), report.Accent.Of(r.filter)}
	}
	for i := r.listTop; i < min(r.listTop+height, len(r.releases)); i++ {
		right := []report.Span{badge(r.releases[i]), space(1)}
		room := width - 2 - widthOf(right)
		entry := r.entry(r.releases[i], i == r.position())
		name := &entry[len(entry)-1]
		name.Text = cutMiddle(name.Text, room-widthOf(entry[:len(entry)-1]))
		lines = append(lines, c.line(room, entry...)+c.theme.Paint(right...))
	}
	position := listPosition(r.cursor, len(r.releases), height)
	return c.box(width, !r.inDetails, title, lines, position)
}

func (r *review) entry(rel *plan.Release, underCursor bool) []report.Span {
	checkbox := report.Faint.Of("[ ] ")
	role := report.Plain
	switch {
	case r.chosen(rel):
		checkbox = report.Plain.Of("[x] ")
	case rel.Action == plan.None:
		checkbox = space(4)
		role = report.Faint
	}
	if r.plan.IsComparison() {
		checkbox = space(0)
	}
	if underCursor {
		role = report.Selected
	}
	name := rel.Name
	hasSameName := func(other *plan.Release) bool { return other != rel && other.Name == name }
	if slices.ContainsFunc(r.releases, hasSameName) {
		name = rel.ID.String()
	}
	return []report.Span{pointer(underCursor), checkbox, report.Glyph(rel), space(1), role.Of(name)}
}

func badge(r *plan.Release) report.Span {
	switch warnings := report.Warnings(r); {
	case r.Obstacle() != nil:
		return report.Danger.Of(" blocked")
	case r.LosesData():
		return report.Danger.Of(" data loss")
	case warnings > 0:
		return report.Caution.Sprintf(" ⚠ %d", warnings)
	case hasDrift(r):
		return report.Caution.Of(" drift")
	}
	return space(0)
}

func hasDrift(r *plan.Release) bool {
	return slices.ContainsFunc(r.Objects, func(o plan.Object) bool {
		return o.Drift || slices.ContainsFunc(o.Fields, func(f plan.Field) bool { return f.Drift })
	})
}

func (r *review) detailPane(c canvas, width int) []string {
	if r.onOverview {
		return r.overviewPane(c, width)
	}
	details := r.details()
	inner := width - 2
	bar := tabBar(tabLabels(r.current(), r.computed)[:r.tabs()], int(r.tab), inner)
	lines := []string{c.line(inner, bar...), c.line(inner)}
	lines = append(lines, details.view(c, inner, c.height-4, r.inDetails)...)
	title := report.Headline(r.current())
	if widthOf(title) > width-4 { // The action and the version matter more than names.
		title = report.ShortHeadline(r.current())
	}
	return c.box(width, r.inDetails, title, lines, details.position())
}

func (r *review) hints() []hint {
	apply := keyApply.hint(fmt.Sprint("apply ", len(r.approved())))
	list := keyBack.hint("list")
	next := keyNext.hint("next")
	read := hint{"enter", "read"}
	search := keySearch.hint("search")
	split := keySplit.hint("split")
	view := keyNextTab.hint("view")
	follow := keyFold.hint("go to the change")
	switch {
	case r.onOverview && r.inDetails:
		return []hint{list, follow, search}
	case r.onOverview && r.plan.IsComparison():
		return []hint{keyDown.hint("releases"), read, search}
	case r.onOverview:
		return []hint{keyDown.hint("releases"), apply, read, search}
	case r.inDetails && r.tab == summaryTab && r.pattern == nil && !r.plan.IsComparison():
		return []hint{list, follow, search, apply, view}
	case r.plan.IsComparison() && !r.inDetails:
		return []hint{read, view, search, split, keyComputed.hint("computed")}
	case r.plan.IsComparison() && r.pattern == nil:
		return []hint{list, next, keyFold.hint("fold"), search, split, view}
	case !r.inDetails && r.aside:
		return []hint{keyApply.hint("apply"), backHint, view, read}
	case !r.inDetails:
		hints := []hint{keyChoose.hint("select"), apply, keyRevert.hint("revert"), view, read, search}
		return append(hints, r.versionHints()...)
	case r.pattern != nil:
		return []hint{
			keyNext.hint("next match"), keyPrevious.hint("previous"), keyBack.hint("end the search"), view,
		}
	case r.tab == valuesTab:
		return []hint{
			list, next, keyTrace.hint("trace"), keyEdit.hint("edit"), keyComputed.hint("computed"),
			apply, view, split,
		}
	case r.tab == historyTab:
		return []hint{list, keyFold.hint("plan going back to it"), view}
	default:
		return []hint{list, next, keyFold.hint("fold"), search, split, apply, view, keyUnfoldAll.hint("all folds")}
	}
}
