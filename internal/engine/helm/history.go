package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/release"

	helmrelease "helm.sh/helm/v3/pkg/release"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// ErrNoRelease reports a release that has no revisions.
var ErrNoRelease = errors.New("there is no such release; check its name and namespace")

// A History is the state of a release in the store.
type History struct {
	// Entries lists all revisions, newest first.
	Entries []Entry
	// Recent holds the revisions whose objects may be in the cluster, newest
	// first: the last that succeeded, and those that were tried after it.
	Recent []*helmrelease.Release

	store *Store
	id    release.ID
	// records holds the metadata of Entries.
	records     []metav1.PartialObjectMetadata
	lastStamped func() (*helmrelease.Release, error)
}

// Outline returns a History without its Recent revisions, and so reads none.
func (s *Store) Outline(ctx context.Context, id release.ID) (*History, error) {
	records, err := s.listRecords(ctx, id.Namespace, labelsOf(id.Name, nil).String())
	if err != nil {
		return nil, err
	}
	h := &History{Entries: entriesOf(records), store: s, id: id, records: records}
	h.lastStamped = sync.OnceValues(h.findStamped)
	return h, nil
}

// History reads the state of a release.
func (s *Store) History(ctx context.Context, id release.ID) (*History, error) {
	if ctx.Err() != nil { // Helm's driver would ask regardless.
		return nil, context.Cause(ctx)
	}
	// The deployed revision is nearly always wanted, so it is read meanwhile.
	deployed := make(chan []*helmrelease.Release, 1)
	go func() {
		found, _ := s.query(id, "status", plan.StatusDeployed) // Load reports what is wrong.
		deployed <- found
		close(deployed)
	}()
	h, err := s.Outline(ctx, id)
	if err != nil {
		return nil, err
	}
	entries := h.Entries
	// An uninstall overwrites its revision's status, which may have been failed.
	anyDeployed := slices.ContainsFunc(entries, func(e Entry) bool { return e.Status == plan.StatusDeployed })
	for _, entry := range entries {
		if entry.Status == plan.StatusUninstalled {
			break
		}
		r, err := s.loadUnlessAmong(ctx, deployed, entry)
		if err != nil {
			return nil, err
		}
		h.Recent = append(h.Recent, r)
		if succeeded(r) || entry.Status == plan.StatusUninstalling && !anyDeployed {
			break
		}
	}
	return h, nil
}

func (s *Store) loadUnlessAmong(ctx context.Context, deployed <-chan []*helmrelease.Release, entry Entry) (*helmrelease.Release, error) {
	if entry.Status == plan.StatusDeployed {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case found := <-deployed:
			if i := slices.IndexFunc(found, func(r *helmrelease.Release) bool { return r.Version == entry.Revision }); i >= 0 {
				return found[i], nil
			}
		}
	}
	return s.Load(entry.ID, entry.Revision)
}

// failure matches how Helm describes a failed revision, which it keeps when it
// marks that revision as superseded.
var failure = regexp.MustCompile(`^(Release|Upgrade|Rollback) "[^"]+" failed`)

func succeeded(r *helmrelease.Release) bool {
	status := r.Info.Status
	return status == helmrelease.StatusDeployed || status == helmrelease.StatusSuperseded && !failure.MatchString(r.Info.Description)
}

// Head returns the newest revision's entry, which is empty if there is none.
func (h *History) Head() Entry {
	if len(h.Entries) == 0 {
		return Entry{}
	}
	return h.Entries[0]
}

// Base returns the revision that a plan compares with: the last that succeeded,
// or else the first that was tried. It is nil if the release is not installed.
func (h *History) Base() *helmrelease.Release {
	if len(h.Recent) == 0 {
		return nil
	}
	return h.Recent[len(h.Recent)-1]
}

// NeedsInstall reports whether the release has yet to be installed successfully.
// Upgrading a failed install would skip its install hooks.
func (h *History) NeedsInstall() bool {
	base := h.Base()
	if base == nil || h.Head().Status == plan.StatusUninstalling {
		return true
	}
	if base.Info.Status == helmrelease.StatusDeployed || h.Head().Status == plan.StatusSuperseded {
		return false
	}
	stamp, _ := StampOf(h.Recent[0]) // Without one, the statuses decide.
	return stamp.Install || !slices.ContainsFunc(h.Entries, func(e Entry) bool { return e.Status == plan.StatusSuperseded })
}

// LeftBehind reports whether an unfinished run started a hook that is deleted only
// on success. Its object would stand in the way of every later run.
func (h *History) LeftBehind(hook *helmrelease.Hook) bool {
	return hook.Kind != "CustomResourceDefinition" && slices.ContainsFunc(h.Recent, func(r *helmrelease.Release) bool {
		return !succeeded(r) && slices.ContainsFunc(r.Hooks, func(ran *helmrelease.Hook) bool {
			return ran.Kind == hook.Kind && ran.Name == hook.Name && !ran.LastRun.StartedAt.IsZero() && slices.Contains(ran.DeletePolicies, helmrelease.HookSucceeded)
		})
	})
}

// Hook reports whether a recent revision has a hook that is the object, and whether
// one has run it.
func (h *History) Hook(object release.Ref) (has, ran bool) {
	for _, r := range h.Recent {
		for _, hook := range r.Hooks {
			if hook.Kind != object.Kind || hook.Name != object.Name {
				continue
			}
			documents, _ := Parse(hook.Manifest, hook.Path) // What does not parse has not run.
			if slices.ContainsFunc(documents, func(d Document) bool {
				return object.Namespace == "" || object.Namespace == cmp.Or(d.Namespace, r.Namespace)
			}) {
				has, ran = true, ran || !hook.LastRun.StartedAt.IsZero()
			}
		}
	}
	return has, ran
}

// TrimmedSince reports whether maxHistory has removed revisions whose objects may
// be in the cluster, and a time before which none of them began.
func (h *History) TrimmedSince() (since time.Time, trimmed bool) {
	base := h.Base()
	if base == nil {
		return since, false
	}
	since = base.Info.LastDeployed.Time
	trimmed = h.Recent[0].Version-base.Version >= len(h.Recent)
	if base.Info.Status != helmrelease.StatusUninstalling && !succeeded(base) && len(h.Recent) == len(h.Entries) && base.Version > 1 {
		since, trimmed = base.Info.FirstDeployed.Time, true
	}
	return since.Truncate(time.Second), trimmed // An object's age is in seconds.
}

// Revision reads a revision, or for 0 the last earlier one that succeeded.
func (h *History) Revision(number int) (*helmrelease.Release, error) {
	if len(h.Entries) == 0 {
		return nil, ErrNoRelease
	}
	for i, entry := range h.Entries {
		if number != entry.Revision && (number != 0 || i == 0 || entry.Status == plan.StatusFailed) {
			continue
		}
		if r, err := h.store.Load(h.id, entry.Revision); err != nil || number != 0 || succeeded(r) {
			return r, err
		}
	}
	oldest, newest := h.Entries[len(h.Entries)-1].Revision, h.Head().Revision
	if number == 0 {
		return nil, fmt.Errorf("no revision before %d succeeded, so there is nothing to revert to", newest)
	}
	return nil, fmt.Errorf("there is no revision %d; the history goes from %d to %d", number, oldest, newest)
}

var rollbackTo = regexp.MustCompile(`^Rollback to (\d+)(?:$|: )`)

// RenderedAs returns what the templates of a revision were told, which for a
// rollback is what those of its original were.
func (h *History) RenderedAs(r *helmrelease.Release) (revision int, install bool) {
	if stamp, _ := StampOf(r); stamp.Revision > 0 {
		return stamp.Revision, stamp.Install
	}
	found := rollbackTo.FindStringSubmatch(r.Info.Description)
	if found == nil {
		return r.Version, r.Version == 1 || r.Info.Description == "Install complete"
	}
	revision, _ = strconv.Atoi(found[1])
	if original, err := h.store.Load(h.id, revision); err == nil && revision < r.Version {
		return h.RenderedAs(original)
	}
	return revision, revision == 1
}
