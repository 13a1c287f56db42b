package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

var conditionGlyphs = map[plan.Condition]Span{
	plan.Uninspected:  {Faint, "·"},
	plan.Gone:         {Faint, "-"},
	plan.Sound:        {Added, "✓"},
	plan.PartlyUnseen: {Faint, "?"},
	plan.Busy:         {Accent, "»"},
	plan.HasDrift:     {Caution, "~"},
	plan.Unhealthy:    {Caution, "⚠"},
	plan.HasFailed:    {Danger, "✗"},
	plan.Stuck:        {Danger, "!"},
}

// pendingWords are shorter than Helm's.
var pendingWords = map[release.Status]string{
	"pending-install": "installing", "pending-upgrade": "upgrading", "pending-rollback": "reverting",
}

// LiveCells is the row of a live release in a table.
type LiveCells struct {
	Glyph, Namespace, Name, Revision, Status, Chart, AppVersion, Age, Health Span
}

// Live returns the cells of a live release. Its condition shows without colour too.
func Live(r *plan.LiveRelease, now time.Time) LiveCells {
	condition := r.Condition(now)
	glyph := conditionGlyphs[condition]
	name, status := Plain, Plain.Of(cmp.Or(pendingWords[r.Status], string(r.Status)))
	switch condition {
	case plan.Stuck:
		name, status = glyph.Role, glyph.Role.Of("stuck")
	case plan.HasFailed, plan.Busy, plan.Gone:
		name, status.Role = glyph.Role, glyph.Role
	case plan.HasDrift, plan.Unhealthy:
		name = glyph.Role
	}
	return LiveCells{
		Glyph:      glyph,
		Namespace:  Faint.Of(r.Namespace),
		Name:       name.Of(r.Name),
		Revision:   Plain.Of(revisionCell(r.Record)),
		Status:     status,
		Chart:      Plain.Of(chartCell(r.Record)),
		AppVersion: Plain.Of(r.AppVersion),
		Age:        Faint.Of(ageCell(r.Record, now)),
		Health:     healthCell(r.Inspection),
	}
}

func healthCell(i *plan.Inspection) Span {
	if i == nil {
		return Faint.Of("…")
	}
	ready, unreadable := i.Count(plan.Healthy), i.Count(plan.Unreadable)
	var drift string
	if i.Repair != nil {
		drift = ", drift"
	}
	switch {
	case i.Error != "":
		return Caution.Of("unknown")
	case len(i.Objects) == 0:
		return Faint.Of("-")
	case ready+unreadable < len(i.Objects):
		return Caution.Sprintf("%d/%d ready%s", ready, len(i.Objects), drift)
	case drift != "":
		return Caution.Of("drift")
	case unreadable > 0:
		return Faint.Sprintf("%d unseen", unreadable)
	default:
		return Added.Of("ready")
	}
}

// LiveTally counts the releases, and those that need attention.
func LiveTally(releases []plan.LiveRelease, now time.Time) []Span {
	counts := map[plan.Condition]int{}
	for i := range releases {
		counts[releases[i].Condition(now)]++
	}
	spans := []Span{Plain.Of(Count(len(releases), "release"))}
	for _, each := range []struct {
		condition plan.Condition
		word      string
	}{{plan.Stuck, "stuck"}, {plan.HasFailed, "failed"}, {plan.Unhealthy, "not ready"}, {plan.HasDrift, "drifted"}} {
		if n := counts[each.condition]; n > 0 {
			spans = append(spans, Faint.Of(", "), conditionGlyphs[each.condition].Role.Sprintf("%d %s", n, each.word))
		}
	}
	return spans
}

// Trouble says what is wrong with a release as a whole, if anything is.
func Trouble(r *plan.LiveRelease, now time.Time) []Row {
	condition := r.Condition(now)
	glyph, state := conditionGlyphs[condition], "Revision "+revisionCell(r.Record)
	inspection := cmp.Or(r.Inspection, &plan.Inspection{})
	unknown := Paragraph(Caution, 0, inspection.Error)
	switch {
	case condition == plan.Stuck && inspection.HolderDead:
		state += " was left " + string(r.Status) + " by " + inspection.Holder + ", which has died."
	case condition == plan.Stuck:
		state += " has been " + string(r.Status) + " for " + ageCell(r.Record, now) + ". Its run may have died."
	case condition == plan.Busy:
		state += " is " + string(r.Status) + ": " + cmp.Or(inspection.Holder, "another run") + " is at work."
	case condition == plan.HasFailed:
		state += " failed. " + firstLine(r.Description)
	case condition == plan.Gone:
		state = "It is uninstalled, and its history was kept."
	default:
		return unknown
	}
	return append([]Row{Prose(glyph, glyph.Role.Of(state))}, unknown...)
}

var healthGlyphs = map[plan.Health]Span{
	plan.Healthy:    {Added, "✓"},
	plan.Unreadable: {Faint, "?"},
	plan.NotReady:   {Caution, "⚠"},
	plan.Absent:     {Danger, "✗"},
	plan.Broken:     {Danger, "✗"},
}

// Health lists a release's objects, the worst first.
func Health(r *plan.LiveRelease) []Row {
	var rows []Row
	worstFirst := func(a, b plan.ObjectHealth) int { return cmp.Compare(b.Health, a.Health) }
	for _, o := range slices.SortedStableFunc(slices.Values(r.Inspection.Objects), worstFirst) {
		glyph, role := healthGlyphs[o.Health], Faint
		if o.Health > plan.Unreadable {
			role = Plain
		}
		rows = append(rows, Prose(glyph, Strong.Of(o.Kind+" "+o.NameIn(r.Namespace)), role.Of("  "+o.Message)))
	}
	return rows
}
