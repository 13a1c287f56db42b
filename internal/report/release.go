package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/impact"
)

var actionGlyphs = map[plan.Action]Span{
	plan.None:      {Faint, "="},
	plan.Install:   {Added, "+"},
	plan.Upgrade:   {Changed, "~"},
	plan.Repair:    {Changed, "~"},
	plan.Rollback:  {Changed, "<"},
	plan.Uninstall: {Removed, "-"},
	plan.Test:      {Accent, "»"},
	plan.Deferred:  {Accent, "?"},
	plan.Unknown:   {Danger, "✗"},
}

// Glyph returns the sign of a release's action, which works without colour.
func Glyph(r *plan.Release) Span {
	if r.Obstacle() != nil {
		return Danger.Of("!")
	}
	return actionGlyphs[r.Action]
}

// Outlook is the row of a release that is planned while others are not yet.
func Outlook(planned plan.Event) Row {
	name := Plain.Of(planned.ID.String())
	glyph := actionGlyphs[planned.Action]
	return Marked(glyph, name, glyph.Role.Of("  "+actionName(planned.Action)))
}

// Headline says what happens to a release.
func Headline(r *plan.Release) []Span {
	spans := []Span{Strong.Of(r.ID.String()), actionGlyphs[r.Action].Role.Of("  " + actionWords(r))}
	if chart := chartWords(r.Chart); chart != "" {
		spans = append(append(spans, Plain.Of("  "+chart)), versionMark(r.Chart.Step)...)
	}
	if revision := revisionWords(r); revision != "" {
		spans = append(spans, Faint.Of("  revision "+revision))
	}
	if r.FromNamespace != "" {
		spans = append(spans, Faint.Of("  namespace "+transition(r.FromNamespace, r.Namespace)))
	}
	return spans
}

// ShortHeadline is Headline without the namespace, and without the name of a chart that stays the same.
func ShortHeadline(r *plan.Release) []Span {
	short := *r
	if short.Chart.FromName == "" && short.Chart.To != "" {
		short.Chart.Name = ""
	}
	spans := Headline(&short)
	spans[0], spans[1] = Strong.Of(r.Name), Headline(r)[1]
	return spans
}

func versionMark(step plan.VersionStep) []Span {
	if step == "" {
		return nil
	}
	return []Span{Caution.Of(" (" + string(step) + ")")}
}

func actionWords(r *plan.Release) string {
	switch {
	case r.Action == plan.Rollback:
		return fmt.Sprintf("rollback to %d", r.Revision.Restores)
	case r.Action == plan.None && r.Chart.Name == "":
		return "not installed"
	default:
		return actionName(r.Action)
	}
}

func actionName(action plan.Action) string {
	switch action {
	case plan.None:
		return "unchanged"
	case plan.Unknown:
		return "cannot be planned"
	default:
		return string(action)
	}
}

func chartWords(chart plan.Chart) string {
	words := strings.TrimSpace(chart.Name + " " + transition(chart.From, chart.To))
	if chart.FromName != "" {
		words = fmt.Sprintf("%s %s → %s %s", chart.FromName, chart.From, chart.Name, chart.To)
	}
	if chart.ToHelm != 0 {
		words += ", Helm " + transition(chart.FromHelm, chart.ToHelm)
	}
	return words
}

func revisionWords(r *plan.Release) string {
	if r.Revision == (plan.Revision{}) {
		return ""
	}
	return transition(r.Revision.From, r.Revision.To)
}

func transition[T comparable](from, to T) string {
	var none T
	if from == none || to == none || from == to {
		return fmt.Sprint(cmp.Or(to, from))
	}
	return fmt.Sprintf("%v → %v", from, to)
}

var tallyOrder = []plan.Action{
	plan.Install, plan.Upgrade, plan.Repair, plan.Rollback, plan.Uninstall, plan.Test,
	plan.Deferred, plan.None, plan.Unknown,
}

// Tally counts releases by action, so that the counts add up. Those that are
// blocked follow in brackets.
func Tally(releases []plan.Release) []Span {
	var spans []Span
	for _, action := range tallyOrder {
		var n, blocked int
		for _, r := range releases {
			if r.Action == action {
				n++
				if r.Blocked {
					blocked++
				}
			}
		}
		if n > 0 {
			spans = append(spans, Faint.Of(", "), actionGlyphs[action].Role.Sprintf("%d %s", n, actionName(action)))
		}
		if blocked > 0 {
			spans = append(spans, Danger.Sprintf(" (%d blocked)", blocked))
		}
	}
	if len(spans) == 0 {
		return []Span{Faint.Of("no releases")}
	}
	return spans[1:]
}

var severityGlyphs = map[plan.Severity]Span{
	plan.Blocker: {Danger, "✗"},
	plan.Warning: {Caution, "⚠"},
	plan.Note:    {Accent, "•"},
}

// Findings lists a release's findings of the given severities.
func Findings(r *plan.Release, severities ...plan.Severity) []Row {
	var rows []Row
	for _, f := range r.Findings {
		if !slices.Contains(severities, f.Severity) || toldByImpact(r, f) {
			continue
		}
		glyph := severityGlyphs[f.Severity]
		label := string(f.Severity) + " " + string(f.Code)
		if f.Allowed {
			label += " (allowed)"
		}
		lines := Paragraph(Plain, 0, f.Message)
		lines[0] = Prose(glyph, glyph.Role.Of(label+": "), lines[0].Spans[0])
		lines[0].Object = f.Object
		rows = append(rows, lines...)
	}
	return rows
}

// toldByImpact reports whether the impact sums up a finding with its like. An older saved plan has no impact.
func toldByImpact(r *plan.Release, f plan.Finding) bool {
	isRestart := func(item plan.Impact) bool { return item.Topic == impact.Restarts }
	return f.Code == plan.CodeRestartsPods && f.Object != nil && slices.ContainsFunc(r.Impact, isRestart)
}

const leftOutLead = "These inputs could not be read, which may hide or cause a difference"

// LeftOut lists the inputs that a comparison had to do without.
func LeftOut(inputs []string) (rows []Row) {
	for i, input := range inputs {
		if i == 0 {
			rows = append(rows, Prose(Span{}, Accent.Of(leftOutLead+":")))
		}
		rows = append(rows, Prose(severityGlyphs[plan.Note], Plain.Of("  "+input)))
	}
	return rows
}
