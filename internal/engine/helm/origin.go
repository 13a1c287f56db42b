package helm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	helmrelease "helm.sh/helm/v3/pkg/release"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// An Origin is what the templates of a revision were told.
type Origin struct {
	Revision int
	Install  bool
}

var rollbackTo = regexp.MustCompile(`^Rollback to (\d+)(?:$|: )`)

// open reads a stored revision, and finds out how it was rendered.
func (h *History) open(stored storedRecord) (*Revision, error) {
	r, err := h.Parser.Open(stored.Record)
	r.ServerSide = stored.ApplyMethod == serverSideApply
	r.Origin = Origin{r.Stamp.Revision, r.Stamp.Install}
	if err != nil || r.Stamp.Revision > 0 {
		return r, err
	}
	original, number := h.original(stored)
	found := original.Version == number
	r.Origin = Origin{number, number == 1 || original.Info.FirstDeployed.Equal(original.Info.LastDeployed)}
	if found && original.ApplyMethod != "" || splitByHelm4(stored.Record, number != stored.Version) {
		r.Helm = release.Helm4
	}
	return r, nil
}

// splitByHelm4 tells from the ends of a revision's documents, which Helm 3 trims. That is all there
// is to go by once Helm 3 has written a record again, as for a test or a later upgrade. A post-renderer
// may have ended the manifest's, so those count only for a rollback.
func splitByHelm4(r *Record, rollback bool) bool {
	untrimmed := func(hook *helmrelease.Hook) bool { return strings.HasSuffix(hook.Manifest, "\n") }
	return slices.ContainsFunc(r.Hooks, untrimmed) || rollback && strings.Contains(r.Manifest+"---\n", "\n\n---\n")
}

// original follows rollbacks to the revision that was rendered, and returns its number
// with the last record on the way that is still there.
func (h *History) original(r storedRecord) (storedRecord, int) {
	found := rollbackTo.FindStringSubmatch(r.Info.Description)
	if found == nil {
		return r, r.Version
	}
	number, _ := strconv.Atoi(found[1])
	if earlier, err := h.store.load(h.id, number); err == nil && number < r.Version {
		return h.original(earlier)
	}
	return r, number
}
