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
			row.Object = item.Object
			rows = append(rows, row)
		}
	}
	return rows
}

// Digest is what of a release needs a decision, the most serious first.
func Digest(r *plan.Release) []Row {
	return slices.Concat(Paragraph(Danger, 0, r.Error), Findings(r, plan.Blocker, plan.Warning), meaning(r),
		Findings(r, plan.Note))
}

// meaning is the digest without the error and the findings.
func meaning(r *plan.Release) []Row {
	return slices.Concat(Impact(r, plan.Warning), removals(r), Images(r), Impact(r, plan.Note), Commands(r), NotesLine(r))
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
func Overview(p *plan.Plan) []Row { return digests(p, Digest) }

func digests(p *plan.Plan, digest func(*plan.Release) []Row) (rows []Row) {
	shown := worthShowing(p)
	slices.SortStableFunc(shown, func(a, b *plan.Release) int { return slices.Compare(gravity(b), gravity(a)) })
	for _, r := range shown {
		if len(rows) > 0 {
			rows = append(rows, Row{})
		}
		own := append([]Row{Prose(Glyph(r), Headline(r)...)}, Indented(2, digest(r))...)
		for i := range own {
			own[i].Release = r
		}
		rows = append(rows, own...)
	}
	return rows
}

// gravity orders releases by what is at stake. An earlier item outweighs all later ones.
func gravity(r *plan.Release) []int {
	weight := map[bool]int{true: 1}
	return []int{
		weight[r.Obstacle() != nil || r.Error != ""],
		weight[r.LosesData()],
		weight[r.Action == plan.Uninstall],
		weight[r.Chart.Step != ""],
		r.Count(plan.Warning) + len(Impact(r, plan.Warning)),
		weight[len(r.Objects) > 0],
	}
}
