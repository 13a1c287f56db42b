package helm

import (
	"regexp"
	"strconv"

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
	r.Origin = Origin{number, number == 1 || original.Info.Description == "Install complete"}
	if original.ApplyMethod != "" {
		r.Helm = release.Helm4
	}
	return r, nil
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
