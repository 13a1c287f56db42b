package report

import (
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// Impact lists what a release's changes mean, for the given severities.
func Impact(r *plan.Release, severities ...plan.Severity) (rows []Row) {
	for _, item := range r.Impact {
		if slices.Contains(severities, item.Severity) {
			glyph := severityGlyphs[item.Severity]
			row := Prose(glyph, glyph.Role.Of(string(item.Topic)+": "), Plain.Of(item.Message))
			row.Object, row.Path = item.Object, item.Path
			rows = append(rows, row)
		}
	}
	return rows
}

// Digest is what of a release needs a decision, the most serious first.
func Digest(r *plan.Release) []Row {
	return slices.Concat(Paragraph(Danger, 0, r.Error), Findings(r, plan.Blocker, plan.Warning), consequences(r),
		Findings(r, plan.Note))
}

// consequences is the digest without the error and the findings.
func consequences(r *plan.Release) []Row {
	return slices.Concat(Impact(r, plan.Warning), removals(r), Images(r), Impact(r, plan.Note), Commands(r), notesLine(r))
}

// removals lists the objects that go. Of an uninstall, it lists only what goes along with them.
func removals(r *plan.Release) (rows []Row) {
	for _, o := range r.Objects {
		if removes(o) && r.Action != plan.Uninstall {
			rows = append(rows, ObjectLine(r, o))
		}
		rows = append(rows, Casualties(r, o.Ref.String(), o.AlsoDeletes)...)
	}
	for _, hook := range r.Hooks {
		rows = append(rows, Casualties(r, hook.String(), hook.AlsoDeletes)...)
	}
	return rows
}

func removes(o plan.Object) bool { return o.Action == plan.Delete || o.Action == plan.Recreate }

// Overview has the digest of each release that has a change or a finding, the most serious first.
func Overview(p *plan.Plan) (rows []Row) {
	for _, r := range mostSeriousFirst(p) {
		if len(rows) > 0 {
			rows = append(rows, Row{})
		}
		rows = append(rows, headed(r, Digest(r))...)
	}
	return rows
}

// headed puts rows below their release's headline, and lets each lead to it.
func headed(r *plan.Release, rows []Row) []Row {
	rows = append([]Row{Prose(Glyph(r), Headline(r)...)}, Indented(2, rows)...)
	for i := range rows {
		rows[i].Release = r
	}
	return rows
}

func mostSeriousFirst(p *plan.Plan) []*plan.Release {
	shown := worthShowing(p)
	slices.SortStableFunc(shown, func(a, b *plan.Release) int { return slices.Compare(seriousness(b), seriousness(a)) })
	return shown
}

// Warnings counts those of a release's findings and of its impact.
func Warnings(r *plan.Release) int { return r.Count(plan.Warning) + len(Impact(r, plan.Warning)) }

// seriousness orders releases by what is at stake. An earlier item outweighs all later ones.
func seriousness(r *plan.Release) []int {
	weight := map[bool]int{true: 1}
	return []int{
		weight[r.Obstacle() != nil || r.Error != ""],
		weight[r.LosesData()],
		weight[r.Action == plan.Uninstall],
		weight[r.Chart.Step != ""],
		Warnings(r),
		weight[len(r.Objects) > 0],
	}
}
