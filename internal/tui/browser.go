package tui

import (
	"context"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Cluster is where a Browser reads releases, and gets its plans from. What it returns is masked.
type Cluster interface {
	// Watch shows overviews of a namespace, or of all for "", until ctx ends. It returns at once,
	// with a function that says which releases are in sight, the one under the cursor first.
	Watch(ctx context.Context, namespace string, show func(plan.Overview)) (prefer func([]release.ID))
	History(ctx context.Context, id release.ID) ([]plan.Record, error)
	Values(ctx context.Context, id release.ID, revision int, computed bool) ([]plan.Field, error)
	CompareRevisions(ctx context.Context, id release.ID, from, to int) (*plan.Plan, error)

	// Revert goes back to a revision, or for 0 to the last good one.
	Revert(t Target, to int) Source
	Test(t Target) Source
	Repair(t Target) Source
	Uninstall(t Target) Source
	// Edit returns a release's values for editing. The chart is "" for the deployed one. If that is not
	// to be had, lack says why, and the user must name one.
	Edit(ctx context.Context, t Target, chart string) (_ Draft, lack string, _ error)
	// HasManifest reports whether one is at hand, and Manifest returns its plans.
	HasManifest() bool
	Manifest() Source
}

// A Target is the release that an action is for.
type Target struct {
	release.ID
	Revision int
	// Stuck lets the plan go on from that revision, which was left pending, and from no later one.
	Stuck bool
}

// A Scope says which releases a Browser begins with.
type Scope struct {
	Namespace  string
	Everywhere bool
	// Chosen says that the user asked for that. Otherwise an empty namespace gives way to all.
	Chosen bool
}

// A Browser is the screen that lists the live releases.
type Browser struct {
	cluster Cluster
	scope   Scope
	// stopWatch ends the watch of the scope, and prefer steers it.
	stopWatch context.CancelFunc
	prefer    func([]release.ID)

	overview plan.Overview
	// now is when the overview came.
	now time.Time
	// releases are those that pass the filter.
	releases []*plan.LiveRelease
	filter   string
	cursor   int
	layout   browserLayout

	inDetails bool
	details   liveDetails
	// message says why the last key did nothing.
	message  string
	sessions []*Session
	// unread names a manifest that could not be read, and unreadWhy is its fault.
	unread, unreadWhy string
}

// NewBrowser returns a browser. It reads nothing until it is shown.
func NewBrowser(cluster Cluster, scope Scope) *Browser {
	return &Browser{cluster: cluster, scope: scope, details: liveDetails{cluster: cluster}}
}

// SetManifestError has the browser say that a manifest could not be read. The fault must be masked.
func (b *Browser) SetManifestError(manifest string, fault error) {
	b.unread, b.unreadWhy = manifest, fault.Error()
	b.message = manifest + " is not used, nor its context and options. ? says why."
}

// Outcome returns the last event of each release in each run. Call it once Show has returned.
func (b *Browser) Outcome() (outcome plan.Outcome) {
	for _, s := range b.sessions {
		outcome = append(outcome, s.Result().Outcome...)
	}
	return outcome
}

func (b *Browser) open(m *model) tea.Cmd {
	if b.stopWatch == nil {
		b.watch(m, b.scope)
	}
	return b.refresh(m)
}

func (b *Browser) watch(m *model, scope Scope) {
	if b.stopWatch != nil {
		b.stopWatch()
	}
	var ctx context.Context
	ctx, b.stopWatch = context.WithCancel(m.ctx)
	b.scope, b.inDetails = scope, false
	b.setOverview(plan.Overview{})
	namespace := scope.Namespace
	if scope.Everywhere {
		namespace = ""
	}
	b.prefer = b.cluster.Watch(ctx, namespace, func(overview plan.Overview) {
		m.send(callback(func() tea.Cmd {
			if ctx.Err() != nil { // It is of an earlier scope.
				return nil
			}
			return b.observe(m, overview)
		}))
	})
}

func (b *Browser) observe(m *model, overview plan.Overview) tea.Cmd {
	m.now = m.clock()
	b.now = m.now
	switch scope := b.scope; {
	case overview.Forbidden && scope.Everywhere:
		if scope.Chosen {
			b.message = "You may not list the releases of all namespaces. These are of " + scope.Namespace + "."
		}
		b.watch(m, Scope{Namespace: scope.Namespace, Chosen: true})
	case overview.Listed && len(overview.Releases) == 0 && !scope.Chosen && !scope.Everywhere:
		b.watch(m, Scope{Namespace: scope.Namespace, Everywhere: true})
	default:
		b.scope.Chosen = scope.Chosen || overview.Listed
		b.setOverview(overview)
	}
	return b.refresh(m)
}

// setOverview keeps the cursor on its release. If that has gone, the keys for it go back to the list.
func (b *Browser) setOverview(overview plan.Overview) {
	was := b.current()
	b.overview, b.releases = overview, nil
	for i := range overview.Releases {
		if r := &overview.Releases[i]; matchesFilter(r, b.filter, b.now) {
			b.releases = append(b.releases, r)
		}
	}
	if i := slices.IndexFunc(b.releases, func(r *plan.LiveRelease) bool { return was != nil && r.ID == was.ID }); i >= 0 {
		b.cursor = i
	} else {
		b.inDetails = false
		b.moveTo(b.cursor)
	}
}

func (b *Browser) moveTo(index int) { b.cursor = clampIndex(index, len(b.releases)) }

// current returns the release under the cursor, or nil.
func (b *Browser) current() *plan.LiveRelease {
	if len(b.releases) == 0 {
		return nil
	}
	return b.releases[b.cursor]
}

// refresh has the details follow the cursor, and the rows in sight read first.
func (b *Browser) refresh(m *model) tea.Cmd {
	if b.current() == nil {
		return nil
	}
	inSight := []release.ID{b.current().ID}
	for _, r := range b.releases[max(b.cursor-m.height, 0):min(b.cursor+m.height, len(b.releases))] {
		inSight = append(inSight, r.ID)
	}
	b.prefer(inSight)
	return b.details.follow(m, b.current())
}

func (b *Browser) press(m *model, pressed keyPress) tea.Cmd {
	b.message = ""
	var cmd tea.Cmd
	switch {
	case pressed.is(keyQuit):
		return m.quit()
	case pressed.is(keyHelp):
		m.push(newNotice("Keys", b.helpRows(m.now)))
	case pressed.is(keyEverywhere):
		b.watch(m, Scope{Namespace: b.scope.Namespace, Everywhere: !b.scope.Everywhere, Chosen: true})
	case pressed.is(keyNamespace):
		m.push(&prompt{label: "namespace: ", input: newInput(), accept: func(text string) tea.Cmd {
			return b.goToNamespace(m, text)
		}})
	case b.inDetails && pressed.is(keyPageDown): // Where there is a page to scroll, ctrl+d does that.
		b.details.pager().press(pressed)
	case actionOf(pressed) != nil:
		cmd = b.act(m, actionOf(pressed))
	case b.current() != nil && b.details.choose(pressed):
		b.inDetails = b.inDetails || !pressed.is(keyNextTab, keyPreviousTab)
	case b.inDetails:
		cmd = b.pressInDetails(m, pressed)
	default:
		b.pressInList(m, pressed)
	}
	return tea.Batch(cmd, b.refresh(m))
}

func (b *Browser) pressInList(m *model, pressed keyPress) {
	switch {
	case pressed.is(keyFind):
		m.push(&prompt{label: "filter: ", input: newInput(), live: true, accept: func(text string) tea.Cmd {
			b.setFilter(text)
			return b.refresh(m)
		}})
	case pressed.is(keyBack):
		b.setFilter("")
	case pressed.is(keyEnter):
		b.inDetails = b.current() != nil
	case pressed.is(keyNext):
		b.findTrouble(m.now, 1)
	case pressed.is(keyPrevious):
		b.findTrouble(m.now, -1)
	default:
		b.cursor = cursorAfter(pressed, b.cursor, len(b.releases), b.layout.rows)
	}
}

// findTrouble goes round the list, in steps of 1 or -1, to a release that needs attention.
func (b *Browser) findTrouble(now time.Time, step int) {
	n := len(b.releases)
	for distance := 1; distance <= n; distance++ {
		if at := (b.cursor + distance*step + n) % n; b.releases[at].Condition(now) >= plan.HasDrift {
			b.cursor = at
			return
		}
	}
	b.message = "No release in the list is in trouble."
}

func (b *Browser) pressInDetails(m *model, pressed keyPress) tea.Cmd {
	d := &b.details
	switch {
	case pressed.is(keyBack) && d.pattern != nil:
		d.pattern = nil
	case pressed.is(keyLeave):
		b.inDetails = false
	case pressed.is(keyFind):
		m.push(&prompt{label: "/", input: newInput(), accept: func(text string) tea.Cmd {
			b.message = d.search(text)
			return nil
		}})
	case pressed.is(keyNextMatch):
		d.pager().next(pressed.is(keyNext))
	case d.tab == liveHistoryTab && pressed.is(keyMark, keyOpen):
		var from, to int
		if from, to, b.message = d.pick(pressed.is(keyMark)); to > 0 {
			return b.compare(m, from, to)
		}
	default:
		d.pager().press(pressed)
	}
	return nil
}

// point scrolls the pane under the mouse, and moves the cursor to a row that is clicked.
func (b *Browser) point(m *model, mouse tea.MouseMsg) tea.Cmd {
	row, inList := b.layout.rowAt(mouse.X, mouse.Y)
	steps := map[tea.MouseButton]int{tea.MouseButtonWheelUp: -1, tea.MouseButtonWheelDown: 1}[mouse.Button]
	clicked := mouse.Button == tea.MouseButtonLeft && mouse.Action == tea.MouseActionPress
	switch {
	case b.current() == nil:
	case steps != 0 && inList:
		b.moveTo(b.cursor + steps)
	case steps != 0:
		const linesPerNotch = 3
		b.details.pager().scroll(steps * linesPerNotch)
	case clicked && inList && row >= 0 && row < len(b.releases):
		b.cursor, b.inDetails = row, false
	}
	return b.refresh(m)
}
