package helm

import (
	"slices"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Snapshot returns a stored revision for comparing or showing, and tells secrets what it holds.
func (h *History) Snapshot(r *Revision, secrets *mask.Set) (*plan.Snapshot, error) {
	sensitive := h.EverDeclared(r) // Perhaps only later.
	declared, err := h.RegisterSecrets(secrets, r, sensitive)
	return &plan.Snapshot{
		ID:              h.id,
		Revision:        r.Revision,
		Defaults:        withSubcharts(r.Record.Chart),
		ChartNotes:      NotesOf(r.Record.Chart, ""),
		Sensitive:       slices.Concat(sensitive, declared),
		SensitiveFields: SensitiveByObject(r.Stamp.SensitiveFields, r.Members),
	}, err
}

// Describe returns what lists show of a revision. A record that cannot be read says so in its own row.
func (h *History) Describe(entry Entry, secrets *mask.Set) plan.Record {
	described := plan.Record{ID: entry.ID, Revision: entry.Revision, Status: entry.Status}
	r, err := h.record(entry.Revision)
	if err != nil {
		described.Description = err.Error()
		return described
	}
	if entry.Status == release.Failed || entry.Status == release.Superseded {
		// Helm describes a failure in the server's words. What can be read of the revision must do.
		opened, _ := h.Parser.Open(r)
		_, _ = h.RegisterSecrets(secrets, opened, nil)
		secrets.AddLanded(r.Config)
	}
	stamp, _ := StampOf(r)
	chart := VersionOf(r.Chart)
	described.Chart, described.Version, described.AppVersion = chart.Name, chart.Version, chart.AppVersion
	described.Updated = r.Info.LastDeployed.Time.UTC().Truncate(time.Second)
	described.Description = secrets.Message(r.Info.Description)
	described.Owner, described.Commit, described.AppliedBy = stamp.Owner, stamp.Commit, AppliedBy(r)
	return described
}

// record reads a revision, unless it is among the recent ones.
func (h *History) record(revision int) (*Record, error) {
	for _, r := range h.Recent {
		if r.Number == revision {
			return r.Record, nil
		}
	}
	return h.store.Load(h.id, revision)
}
