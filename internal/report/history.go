package report

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// History lists a release's revisions, newest first.
func History(records []plan.Record, now time.Time) []Row {
	var rows []Row
	for _, r := range slices.Backward(records) {
		role := map[string]Role{plan.StatusDeployed: Added, plan.StatusFailed: Danger, plan.StatusSuperseded: Faint}[r.Status]
		description, _, _ := strings.Cut(r.Description, "\n")
		rows = append(rows, Row{
			Revision: r.Revision, Prose: true, Note: Faint.Of(duration.HumanDuration(now.Sub(r.Updated)) + " ago"),
			Spans: []Span{Strong.Sprintf("%-3d ", r.Revision), role.Sprintf("%-11s ", r.Status), Plain.Of(r.Version)},
		}, Row{Revision: r.Revision, Prose: true, Indent: 4, Spans: []Span{Faint.Of(strings.TrimSpace(ShortCommit(r.Commit) + " " + description))}})
	}
	return rows
}

// ShortCommit shortens a commit's hash, and keeps what follows it.
func ShortCommit(commit string) string {
	const shown = 10
	hash, _, _ := strings.Cut(commit, "-")
	return hash[:min(shown, len(hash))] + commit[len(hash):]
}
