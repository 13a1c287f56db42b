package report

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

var statusRoles = map[release.Status]Role{release.Deployed: Added, release.Failed: Danger, release.Superseded: Faint}

// History lists a release's revisions, newest first.
func History(records []plan.Record, now time.Time) []Row {
	var rows []Row
	for _, r := range slices.Backward(records) {
		spans := []Span{
			Strong.Sprintf("%-3d ", r.Revision), statusRoles[r.Status].Sprintf("%-11s ", r.Status), Plain.Of(r.Version),
		}
		if r.AppliedBy != "" {
			spans = append(spans, Accent.Of("  by "+r.AppliedBy))
		}
		rows = append(rows,
			Row{Revision: r.Revision, Prose: true, Spans: spans, Note: Faint.Of(ageCell(r, now) + " ago")},
			Row{Revision: r.Revision, Prose: true, Spans: []Span{descriptionOf(r)}, Indent: 4})
	}
	return rows
}

// HistoryRows is History with one row for each revision, for a wide pane.
func HistoryRows(records []plan.Record, now time.Time) []Row {
	var revisionWidth, statusWidth, chartWidth int
	for _, r := range records {
		revisionWidth = max(revisionWidth, len(revisionCell(r)))
		statusWidth, chartWidth = max(statusWidth, len(r.Status)), max(chartWidth, len(r.Version))
	}
	var rows []Row
	for _, r := range slices.Backward(records) {
		spans := []Span{
			Strong.Sprintf("%-*d  ", revisionWidth, r.Revision),
			statusRoles[r.Status].Sprintf("%-*s  ", statusWidth, r.Status),
			Plain.Sprintf("%-*s  ", chartWidth, r.Version),
			Faint.Sprintf("%-6s ", ageCell(r, now)),
		}
		if r.AppliedBy != "" {
			spans = append(spans, Accent.Of("by "+r.AppliedBy+"  "))
		}
		rows = append(rows, Row{Revision: r.Revision, Prose: true, Spans: append(spans, descriptionOf(r))})
	}
	return rows
}

// HistoryTable returns the cells of a release's revisions.
func HistoryTable(records []plan.Record, now time.Time) [][]string {
	rows := [][]string{{"REVISION", "STATUS", "CHART", "AGE", "APPLIED BY", "COMMIT", "DESCRIPTION"}}
	for _, r := range records {
		rows = append(rows, []string{
			revisionCell(r), string(r.Status), chartCell(r), ageCell(r, now),
			r.AppliedBy, shortCommit(r.Commit), firstLine(r.Description),
		})
	}
	return rows
}

// StatusTable returns the cells of each release's newest revision.
func StatusTable(records []plan.Record, now time.Time) [][]string {
	rows := [][]string{{"NAMESPACE", "NAME", "REVISION", "STATUS", "CHART", "APP VERSION", "AGE"}}
	for _, r := range records {
		rows = append(rows, []string{
			r.Namespace, r.Name, revisionCell(r), string(r.Status), chartCell(r), r.AppVersion, ageCell(r, now),
		})
	}
	return rows
}

func revisionCell(r plan.Record) string {
	if r.Revision == 0 {
		return ""
	}
	return strconv.Itoa(r.Revision)
}

func chartCell(r plan.Record) string { return strings.TrimSpace(r.Chart + " " + r.Version) }

func ageCell(r plan.Record, now time.Time) string {
	if r.Updated.IsZero() {
		return ""
	}
	return duration.HumanDuration(now.Sub(r.Updated))
}

func descriptionOf(r plan.Record) Span {
	return Faint.Of(strings.TrimSpace(shortCommit(r.Commit) + " " + firstLine(r.Description)))
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// shortCommit shortens a commit's hash, and keeps what follows it.
func shortCommit(commit string) string {
	const shown = 10
	hash, _, _ := strings.Cut(commit, "-")
	return hash[:min(shown, len(hash))] + commit[len(hash):]
}
