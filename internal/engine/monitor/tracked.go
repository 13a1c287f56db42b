package monitor

import (
	"maps"
	"slices"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

const (
	// pause is the least time between two inspections of a revision, whose objects may change all the time.
	pause = time.Second
	// A watch does not show why a pod fails. Such a release is inspected again after
	// focusedAgain if it is under the cursor, and else after othersAgain.
	focusedAgain = 3 * time.Second
	othersAgain  = time.Minute
	// leasedAgain is how often a run that is at work is checked for signs of life.
	leasedAgain = 10 * time.Second
)

// A record is the metadata of one stored revision.
type record struct {
	helm.Entry
	created time.Time
}

// tracked is what is known of one release.
type tracked struct {
	records map[int]record
	head    helm.Entry
	shown   plan.LiveRelease

	// inspector has read the head. It is nil if that is still to do.
	inspector *planner.Inspector
	// watched says that a change to any of its objects will be told.
	watched bool
	// touched says that an object has changed since the last inspection began.
	touched   bool
	working   bool
	inspected time.Time
}

// A job is one inspection of a release's head.
type job struct {
	head      helm.Entry
	inspector *planner.Inspector
	watched   bool
}

// note takes a record that has come, changed or gone. A new head voids what was known.
func (t *tracked) note(r record, exists bool) {
	if t.records[r.Revision] = r; !exists {
		delete(t.records, r.Revision)
	}
	if len(t.records) == 0 {
		return
	}
	head := t.records[slices.Max(slices.Collect(maps.Keys(t.records)))]
	if head.Entry == t.head {
		return
	}
	t.head, t.inspector, t.inspected = head.Entry, nil, time.Time{}
	t.shown = plan.LiveRelease{Record: plan.Record{
		ID: head.ID, Revision: head.Revision, Status: head.Status, Updated: head.created,
		// It is most likely the same, and the row would flicker.
		Chart: t.shown.Chart, Version: t.shown.Version, AppVersion: t.shown.AppVersion,
	}}
}

// touch notes that an object has changed. t is nil if the object has outlived its release.
func (t *tracked) touch() {
	if t != nil {
		t.touched = true
	}
}

// due reports whether it is time to inspect the release.
func (t *tracked) due(now time.Time, inFocus bool) bool {
	age, again := now.Sub(t.inspected), othersAgain
	if inFocus {
		again = focusedAgain
	}
	switch last := t.shown.Inspection; {
	case t.working:
		return false
	case last == nil:
		return true
	case t.touched:
		return age > pause
	case t.leased():
		return age > min(again, leasedAgain)
	case last.Error != "", last.Count(plan.NotReady, plan.Broken) > 0:
		return age > again
	default:
		return inFocus && !t.watched && age > again
	}
}

// leased reports whether a run was alive and at work on the release when it was last read.
func (t *tracked) leased() bool {
	last := t.shown.Inspection
	return last != nil && last.Holder != "" && !last.HolderDead
}

func (t *tracked) begin() job {
	t.working, t.touched = true, false
	if t.leased() { // Only reading it again looks at the lease.
		return job{head: t.head}
	}
	return job{head: t.head, inspector: t.inspector}
}

// describe shows the record that a job has read, unless the release has moved on meanwhile.
func (t *tracked) describe(j job) (shown bool) {
	read := j.inspector.Record
	if shown = j.head == t.head && read.Revision == t.head.Revision && read.Status == t.head.Status; shown {
		t.shown.Record = read
	}
	return shown
}

func (t *tracked) end(j job, inspection *plan.Inspection, now time.Time) {
	t.working = false
	if j.head == t.head {
		t.inspector, t.watched, t.inspected = j.inspector, j.watched, now
		t.shown.Inspection = inspection
	}
}
