package e2e

import (
	"flag"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	lossSample      = 6
	lossSteps       = 8
	lossSeedsAtOnce = 6
)

var (
	lossSeeds     = flag.Uint64("loss-seeds", lossSample, "how many histories TestNothingIsLostUnasked drives")
	lossFirstSeed = flag.Uint64("loss-first-seed", 1, "the seed of the first of them")
)

// TestNothingIsLostUnasked takes two releases through random histories, among other people's objects.
// Whatever is gone after a run must have been named by its plan, or made by it.
func TestNothingIsLostUnasked(t *testing.T) {
	t.Parallel()
	coverage := &lossCoverage{counts: map[lossCase]int{}}
	var histories []subtest
	for i := range *lossSeeds {
		seed := *lossFirstSeed + i
		histories = append(histories, subtest{fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Logf("to repeat this history: -run TestNothingIsLostUnasked -loss-seeds 1 -loss-first-seed %d", seed)
			h := newLossHistory(t, seed, coverage)
			for range lossSteps {
				h.step()
			}
		}})
	}
	runAtOnce(t, lossSeedsAtOnce, histories)

	t.Log("covered:", coverage.counts)
	required := []lossCase{caseApplied}
	if *lossSeeds >= lossSample { // A single history cannot be expected to meet every case.
		required = append(required, caseBlocked, caseUndone, caseDeleted, caseAlsoDeleted, caseStrangerMidway)
	}
	for _, c := range required {
		if coverage.counts[c] == 0 {
			t.Errorf("the histories prove too little: they hold no %s", c)
		}
	}
}

// A lossCase is something that must happen for the test to prove anything.
type lossCase string

const (
	caseApplied        lossCase = "run that succeeded"
	caseBlocked        lossCase = "blocked run"
	caseUndone         lossCase = "failure with an undo"
	caseDeleted        lossCase = "planned deletion"
	caseAlsoDeleted    lossCase = "planned deletion by Kubernetes"
	caseStrangerMidway lossCase = "object made by a stranger during a run"
)

type lossCoverage struct {
	mu     sync.Mutex
	counts map[lossCase]int
}

func (c *lossCoverage) count(met lossCase) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[met]++
}

// A lossRun is one run of the plugin.
type lossRun struct {
	args []string
	// undoes says whether a failure is taken back: by atomic, cleanupOnFail or --revert-on-failure.
	undoes bool
	// pauseAt is the resource at whose first creation a stranger acts. Empty means never.
	pauseAt string
}

// The moments at which a stranger acts. At both, the plugin can still notice it before it deletes anything.
const (
	afterPlanning  = "leases"
	beforePostHook = "pods"
)

// runAndCheck returns the run's exit code.
func (h *lossHistory) runAndCheck(run lossRun, focus chartPart) int {
	h.t.Helper()
	h.settle()
	atStake := maps.Clone(h.live)

	h.t.Log("kubectl release", strings.Join(run.args, " "))
	got := h.runPausing(run, func() {
		h.t.Logf("  before it creates %s:", run.pauseAt)
		h.settle()
		for _, made := range h.actAsStranger(focus) {
			atStake[made.GetUID()] = made
			h.coverage.count(caseStrangerMidway)
		}
	})
	report, err := readRunReport(got.stdout)
	if err != nil || !slices.Contains([]int{0, 1, 3}, got.code) {
		h.t.Fatalf("the run did not end in order (%v): %s", err, got)
	}
	h.t.Logf("  exit %d: %s", got.code, report.summary(got.stderr))

	undone := run.undoes && report.failed
	switch {
	case got.code == 0:
		h.coverage.count(caseApplied)
	case got.code == 3:
		h.coverage.count(caseBlocked)
	case undone:
		h.coverage.count(caseUndone)
	}

	h.settle()
	for _, object := range atStake.sorted() {
		if atStake.isLost(object) || !h.live.isLost(object) || object.isReplaceable() {
			continue
		}
		switch named, isNamed := report.named[object.key()]; {
		case got.code == 3:
			h.t.Errorf("LOST in a run that was refused: %s", object.describe())
		case isNamed:
			h.coverage.count(named)
		case report.writes(object.recordOf()):
		case undone && report.writes(object.undoHookOf()):
		default:
			h.t.Errorf("LOST, and not named by the plan: %s", object.describe())
		}
	}
	return got.code
}

// runPausing holds the plugin's writes back while meanwhile runs.
func (h *lossHistory) runPausing(run lossRun, meanwhile func()) result {
	h.t.Helper()
	args := slices.Concat(run.args, []string{"--yes", "-o", "json"})
	if run.pauseAt == "" {
		return h.launch(args...).result()
	}

	paused, resumed := make(chan struct{}), make(chan struct{})
	pause := sync.OnceFunc(func() { close(paused) })
	resume := sync.OnceFunc(func() { close(resumed) })
	defer resume()
	proxied := h.proxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/"+run.pauseAt) {
			pause()
			<-resumed
		}
		server.ServeHTTP(w, r)
	})
	// A second release could be between its last look and a deletion, a race that no client can win.
	running := h.launch(append(args, proxied, "--concurrency=1")...)
	if running.awaitOrExit(paused); !running.hasExited() {
		meanwhile()
	}
	resume()
	return running.result()
}
