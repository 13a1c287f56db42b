package tui

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// hasOverview reports whether the list begins with an overview of the whole plan.
func (r *review) hasOverview() bool { return r.overview != nil && r.filter == "" }

// position returns the cursor's place in the list, where the overview's is -1.
func (r *review) position() int {
	if r.onOverview {
		return -1
	}
	return r.cursor
}

// pressOnOverview handles the keys that would otherwise be for one release, and reports whether it did.
func (r *review) pressOnOverview(pressed keyPress) bool {
	switch {
	case pressed.is(keyChoose):
		r.chooseAll()
	case pressed.is(keyNextTab, keyPreviousTab):
		r.moveTo(0)
	case pressed.is(keyRevert, keyTrace, keyEdit, keyComputed, keySplit, keyVersions, keyWrite):
		r.message = "That key is for one release. Go to it first."
	default:
		return false
	}
	return true
}

// follow goes from a line of the overview or of a summary to the change behind it, and reports whether it has one.
func (r *review) follow() bool {
	row := r.details().row()
	if !r.inDetails || row == nil || !r.onOverview && (r.tab != summaryTab || row.Object == nil) {
		return false
	}
	if r.onOverview {
		at := slices.Index(r.releases, row.Release)
		if at < 0 {
			return false
		}
		r.moveTo(at)
	}
	r.tab = summaryTab
	for _, t := range []tab{objectsTab, hooksTab} {
		if row.Object != nil && t < r.tabs() && tabShows(r.current(), t, *row.Object) {
			r.tab = t
			r.details().goTo(func(other *report.Row) bool {
				return other.Object != nil && sameObject(*other.Object, *row.Object)
			})
			r.details().goBelow(func(other *report.Row) bool {
				return len(row.Path) > 0 && other.Value != nil && other.Value.Path.Overlaps(row.Path)
			})
			break
		}
	}
	return true
}

func tabShows(r *plan.Release, t tab, object release.Ref) bool {
	if t == hooksTab {
		return slices.ContainsFunc(r.Hooks, func(h plan.Hook) bool { return h.Kind == object.Kind && h.Name == object.Name })
	}
	return slices.ContainsFunc(r.Objects, func(o plan.Object) bool { return sameObject(o.Ref, object) })
}

// sameObject lets a hook, which a plan shows without its namespace, be in any.
func sameObject(a, b release.Ref) bool {
	return a.Kind == b.Kind && a.Name == b.Name && (a.Namespace == b.Namespace || a.Namespace == "" || b.Namespace == "")
}

func (r *review) overviewPane(c canvas, width int) []string {
	lines := r.details().view(c, width-2, c.height-2, r.inDetails)
	title := []report.Span{report.Strong.Of("Overview"), report.Faint.Of("  most serious first")}
	return c.box(width, r.inDetails, title, lines, r.overview.position())
}

func (r *review) overviewEntry() []report.Span {
	role := report.Strong
	if r.onOverview {
		role = report.Selected
	}
	return []report.Span{pointer(r.onOverview), role.Of("Overview")}
}
