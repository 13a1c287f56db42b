// Package monitor keeps an overview of live releases current. It watches the metadata of their records
// and objects, reads a record only when it is new, and objects only when one has changed.
package monitor

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

const (
	// workers is how many releases are read at once.
	workers = 4
	// step is how often the overview may change.
	step = 50 * time.Millisecond
	// heartbeat is how often it is shown even if nothing has changed, since ages do.
	heartbeat = time.Second
)

// Options say what to monitor, and whom to tell.
type Options struct {
	// Namespace is "" for all.
	Namespace string
	// Spec gives the options by which a release's drift is judged. It must be safe for concurrent use.
	Spec func(release.ID) release.Spec
	// Show gets each new overview, from one goroutine.
	Show func(plan.Overview)
}

// A Monitor follows the releases of a namespace, or of all. Its state belongs to the goroutine of run,
// and other goroutines change it through do.
type Monitor struct {
	options Options
	cluster *target.Cluster
	objects *objectWatches
	inbox   chan func()
	done    <-chan struct{}
	// preferred holds the releases that the user sees, the one under the cursor first.
	preferred atomic.Pointer[[]release.ID]

	releases map[release.ID]*tracked
	listed   bool
	problem  error
	working  int
	shown    time.Time
	changed  bool
}

// Start monitors releases until ctx ends. The cluster must have been discovered.
func Start(ctx context.Context, c *target.Cluster, options Options) *Monitor {
	m := &Monitor{
		options: options, cluster: c,
		inbox: make(chan func()), done: ctx.Done(), releases: map[release.ID]*tracked{},
	}
	m.Prefer(nil)
	m.objects = &objectWatches{cluster: c, everywhere: options.Namespace == "", touched: func(owner release.ID) {
		m.do(func() { m.releases[owner].touch() })
	}}
	go m.run(ctx)
	go c.Store.Follow(ctx, options.Namespace, helm.RecordFollower{
		Changed: func(entry helm.Entry, created time.Time, exists bool) {
			m.do(func() { m.noteRecord(record{entry, created}, exists) })
		},
		Answered: func(err error) { m.do(func() { m.noteAnswer(err) }) },
		Listed:   func() { m.do(func() { m.listed, m.changed = true, true }) },
	})
	return m
}

// Prefer says which releases to read first. The first is also kept current where no watch can tell.
func (m *Monitor) Prefer(ids []release.ID) { m.preferred.Store(&ids) }

func (m *Monitor) do(change func()) {
	select {
	case m.inbox <- change:
	case <-m.done:
	}
}

func (m *Monitor) run(ctx context.Context) {
	ticker := time.NewTicker(step)
	defer ticker.Stop()
	for {
		select {
		case <-m.done:
			return
		case change := <-m.inbox:
			change()
		case now := <-ticker.C:
			if m.changed || now.Sub(m.shown) > heartbeat {
				m.changed, m.shown = false, now
				m.options.Show(m.overview())
			}
			m.dispatch(ctx)
		}
	}
}

func (m *Monitor) noteRecord(r record, exists bool) {
	t := m.releases[r.ID]
	if t == nil {
		t = &tracked{records: map[int]record{}}
		m.releases[r.ID] = t
	}
	if t.note(r, exists); len(t.records) == 0 {
		delete(m.releases, r.ID)
	}
	m.changed = true
}

// noteAnswer has what failed during an outage read again once that is over.
func (m *Monitor) noteAnswer(problem error) {
	if problem == nil && m.problem != nil {
		for _, t := range m.releases {
			t.touched = t.touched || t.shown.Inspection != nil && t.shown.Inspection.Error != ""
		}
	}
	m.problem, m.changed = problem, true
}

func (m *Monitor) overview() plan.Overview {
	o := plan.Overview{Listed: m.listed, Forbidden: apierrors.IsForbidden(m.problem)}
	if m.problem != nil {
		o.Problem = m.problem.Error()
	}
	for _, t := range m.releases {
		o.Releases = append(o.Releases, t.shown)
	}
	slices.SortFunc(o.Releases, func(a, b plan.LiveRelease) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return o
}

// dispatch gives the free workers the releases that are due, those in sight first.
func (m *Monitor) dispatch(ctx context.Context) {
	if !m.listed { // A release's newest record may be still to come.
		return
	}
	now := time.Now()
	try := func(t *tracked, inFocus bool) {
		if m.working < workers && t != nil && t.due(now, inFocus) {
			m.working++
			go m.inspect(ctx, t, t.begin())
		}
	}
	for i, id := range *m.preferred.Load() {
		try(m.releases[id], i == 0)
	}
	for _, t := range m.releases {
		try(t, false)
	}
}

// inspect is a worker's job. It reads a release's record unless the job has it, and then its objects.
func (m *Monitor) inspect(ctx context.Context, t *tracked, j job) {
	var inspection *plan.Inspection
	if err := parallel.Guarded(func() (err error) {
		if j.inspector == nil {
			if j.inspector, err = m.read(ctx, j.head.ID); err != nil {
				return err
			}
			described := j // The change runs on another goroutine, while this one goes on with j.
			m.do(func() { m.changed = t.describe(described) || m.changed })
		}
		j.watched = m.objects.watch(ctx, j.inspector.Members())
		inspection = j.inspector.Inspect(ctx)
		return nil
	}); err != nil {
		inspection = &plan.Inspection{Error: err.Error()}
	}
	m.do(func() {
		t.end(j, inspection, time.Now())
		m.working--
		m.changed = true
		m.dispatch(ctx)
	})
}

func (m *Monitor) read(ctx context.Context, id release.ID) (*planner.Inspector, error) {
	c := m.cluster.Apart()
	inspector, err := planner.NewInspector(ctx, c, m.options.Spec(id))
	unserved := func(ref release.Ref) bool { return !c.APIs().Serves(ref) }
	if err == nil && slices.ContainsFunc(inspector.Members(), unserved) {
		err = c.Discover(ctx) // Its CRDs may be newer than the last discovery.
	}
	return inspector, err
}
