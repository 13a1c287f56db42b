package helm

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	helmrelease "helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// ErrNoRelease reports a release that has no revisions.
var ErrNoRelease = errors.New("there is no such release; check its name and namespace")

// A History is the state of a release in the store.
type History struct {
	// Entries lists all revisions, newest first.
	Entries []Entry
	// Recent holds the revisions whose objects may be in the cluster, newest
	// first: the last that succeeded, and those that were tried after it.
	Recent []*Revision
	// Parser has read them. It is for one goroutine at a time.
	Parser Parser

	store *Store
	id    release.ID
	// records holds the metadata of Entries.
	records []metav1.PartialObjectMetadata
	// LastStamped returns the newest revision that we wrote, or nil.
	LastStamped func() (*Record, error)
}

// Outline returns a History without its Recent revisions, and so reads none.
func (s *Store) Outline(ctx context.Context, id release.ID) (*History, error) {
	records, err := s.listRecords(ctx, id.Namespace, labelsOf(id.Name, nil).String())
	if err != nil {
		return nil, err
	}
	return s.outline(id, records), nil
}

func (s *Store) outline(id release.ID, records []metav1.PartialObjectMetadata) *History {
	h := &History{Entries: entriesOf(records), Parser: Parser{}, store: s, id: id, records: records}
	h.LastStamped = sync.OnceValues(h.findStamped)
	return h
}

// History reads the state of a release.
func (s *Store) History(ctx context.Context, id release.ID) (*History, error) {
	if ctx.Err() != nil { // Helm's driver would ask regardless.
		return nil, context.Cause(ctx)
	}
	// The deployed revision is nearly always wanted, so it is read meanwhile.
	deployed := make(chan []storedRecord, 1)
	go func() {
		found, _ := s.deployed(id) // Load reports what is wrong.
		deployed <- found
		close(deployed)
	}()
	h, err := s.Outline(ctx, id)
	if err != nil {
		return nil, err
	}
	return h.withRecent(func(entry Entry) (storedRecord, error) { return s.loadUnlessAmong(ctx, deployed, entry) })
}

func (h *History) withRecent(load func(Entry) (storedRecord, error)) (*History, error) {
	for _, entry := range h.Entries {
		if entry.Status == release.Uninstalled {
			break
		}
		record, err := load(entry)
		if err != nil {
			return nil, err
		}
		r, err := h.open(record)
		if err != nil {
			return nil, err
		}
		h.Recent = append(h.Recent, r)
		// An uninstall overwrites its revision's status, which may have been failed.
		if succeeded(r.Record) || entry.Status == release.Uninstalling && !h.has(release.Deployed) {
			break
		}
	}
	return h, nil
}

func (s *Store) loadUnlessAmong(
	ctx context.Context, deployed <-chan []storedRecord, entry Entry,
) (storedRecord, error) {
	if entry.Status == release.Deployed {
		select {
		case <-ctx.Done():
			return storedRecord{}, context.Cause(ctx)
		case found := <-deployed:
			if i := slices.IndexFunc(found, func(r storedRecord) bool { return r.Version == entry.Revision }); i >= 0 {
				return found[i], nil
			}
		}
	}
	return s.load(entry.ID, entry.Revision)
}

// failure matches how Helm describes a failed revision, which it keeps when it
// marks that revision as superseded.
var failure = regexp.MustCompile(`^(Release|Upgrade|Rollback) "[^"]+" failed`)

func succeeded(r *Record) bool {
	status := r.Info.Status
	return status == helmrelease.StatusDeployed ||
		status == helmrelease.StatusSuperseded && !failure.MatchString(r.Info.Description)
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
func (h *History) Base() *Revision {
	if len(h.Recent) == 0 {
		return nil
	}
	return h.Recent[len(h.Recent)-1]
}

// Current returns the revision that helm upgrade goes on from: the last that succeeded,
// or else the last that was tried. It is nil if the release is not installed.
func (h *History) Current() *Revision {
	if base := h.Base(); base == nil || succeeded(base.Record) {
		return base
	}
	return h.Recent[0]
}

// NeedsInstall reports whether the release has yet to be installed successfully.
// Upgrading a failed install would skip its install hooks.
func (h *History) NeedsInstall() bool {
	base := h.Base()
	if base == nil || h.Head().Status == release.Uninstalling {
		return true
	}
	if base.Status == release.Deployed || h.Head().Status == release.Superseded {
		return false
	}
	return h.Recent[0].Stamp.Install || !h.has(release.Superseded)
}

func (h *History) has(status release.Status) bool {
	return slices.ContainsFunc(h.Entries, func(e Entry) bool { return e.Status == status })
}

// LeftBehind reports whether an unfinished run or a failed test started a hook that is deleted only
// on success. Its object would stand in the way of every later run.
func (h *History) LeftBehind(hook Hook) bool {
	return slices.ContainsFunc(h.Recent, func(r *Revision) bool {
		return slices.ContainsFunc(r.hooks, func(earlier Hook) bool {
			left := earlier.unfinished() || earlier.ran() && !succeeded(r.Record)
			return earlier.Kind == hook.Kind && earlier.Name == hook.Name && left && !earlier.Lingers()
		})
	})
}

// Hook reports whether a recent revision has a hook that is the object, and whether
// one has run it.
func (h *History) Hook(object release.Ref) (has, ran bool) {
	isObject := func(d release.Document) bool {
		return d.Placed(object.Namespace != "", h.id.Namespace).Key() == object.Key()
	}
	for _, r := range h.Recent {
		for _, hook := range r.hooks {
			if slices.ContainsFunc(hook.Documents, isObject) {
				has, ran = true, ran || hook.ran()
			}
		}
	}
	return has, ran
}

// TrimmedSince reports whether maxHistory has removed revisions whose objects may
// be in the cluster, and a time before which none of them began. Like an object's
// age, that is in seconds.
func (h *History) TrimmedSince() (since time.Time, trimmed bool) {
	base := h.Base()
	if base == nil {
		return since, false
	}
	info := base.Record.Info
	noneSucceeded := base.Status != release.Uninstalling && !succeeded(base.Record)
	if noneSucceeded && len(h.Recent) == len(h.Entries) && base.Number > 1 {
		return info.FirstDeployed.Truncate(time.Second).Time, true
	}
	return info.LastDeployed.Truncate(time.Second).Time, h.Recent[0].Number-base.Number >= len(h.Recent)
}

// Revision reads a revision, or for 0 the last earlier one that succeeded.
func (h *History) Revision(number int) (*Revision, error) {
	if len(h.Entries) == 0 {
		return nil, ErrNoRelease
	}
	for i, entry := range h.Entries {
		if number != entry.Revision && (number != 0 || i == 0 || entry.Status == release.Failed) {
			continue
		}
		record, err := h.store.load(h.id, entry.Revision)
		if err != nil {
			return nil, err
		}
		if number != 0 || succeeded(record.Record) {
			return h.open(record)
		}
	}
	oldest, newest := h.Entries[len(h.Entries)-1].Revision, h.Head().Revision
	if number == 0 {
		return nil, fmt.Errorf("no revision before %d succeeded, so there is nothing to revert to", newest)
	}
	return nil, fmt.Errorf("there is no revision %d; the history goes from %d to %d", number, oldest, newest)
}
