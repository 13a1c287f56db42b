package e2e

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
)

var lossReleases = []string{"a", "b"}

// A lossHistory is what happens to two releases. It follows from a seed, and from how each run ends.
type lossHistory struct {
	*sandbox
	random   *rand.Rand
	client   dynamic.Interface
	coverage *lossCoverage

	// placed holds the parts that the charts have now.
	placed map[chartPart]placement
	// live is the cluster as it last settled.
	live snapshot
	// These counters make names unique.
	steps, annexes, strangers int
}

func newLossHistory(t *testing.T, seed uint64, coverage *lossCoverage) *lossHistory {
	t.Helper()
	h := &lossHistory{
		sandbox:  newSandbox(t),
		random:   rand.New(rand.NewPCG(seed, 0)),
		client:   dynamic.NewForConfigOrDie(cluster.Config),
		coverage: coverage,
		placed:   map[chartPart]placement{},
		live:     snapshot{},
	}
	// Every CRD that is left slows the discovery of all later runs.
	t.Cleanup(func() {
		ctx := context.WithoutCancel(t.Context())
		err := h.resource(kindCRD, "").Delete(ctx, h.keyOf(partCRD).Name, metav1.DeleteOptions{})
		if !apierrors.IsNotFound(err) {
			h.must(err)
		}
	})
	for _, part := range chartParts {
		if _, needsMore := prerequisites[part]; !needsMore && h.chance(35) {
			h.place(part, pick(h.random, lossReleases...))
		}
	}
	return h
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (h *lossHistory) chance(percent int) bool { return h.random.IntN(100) < percent }

func otherRelease(release string) string {
	return lossReleases[1-slices.Index(lossReleases, release)]
}

// step is one run, with what leads up to it.
// Strangers and the run aim at the same part, since chance alone would seldom bring them together.
func (h *lossHistory) step() {
	h.t.Helper()
	h.steps++
	h.followCluster()
	focus := h.pickFocus()
	h.t.Logf("step %d, about %s", h.steps, h.keyOf(focus))
	if focus == partDatabase && h.chance(50) {
		h.scaleByHand()
	}
	if h.chance(75) {
		h.actAsStranger(focus)
	}

	release := pick(h.random, lossReleases...)
	if placed, isPlaced := h.placed[focus]; isPlaced {
		release = placed.release
	}
	earlier := maps.Clone(h.placed)
	run := h.pickRun(focus, release)
	if h.chance(65) {
		run.args = append(run.args, "--allow=data-loss")
	}
	if h.chance(20) {
		run.args = append(run.args, "--allow="+pick(h.random, "owned-elsewhere", "immutable-field", "rejected"))
	}
	if run.pauseAt == "" && h.chance(15) {
		run.pauseAt = afterPlanning
	}

	// A user gives up a change that did not go through, or else the history would be stuck on it.
	switch code := h.runAndCheck(run, focus); {
	case code == 3:
		h.freeHookNames()
		fallthrough
	case code == 1 && h.chance(50):
		h.t.Log("the charts are changed back")
		h.placed = earlier
	}
}

// followCluster keeps the charts from asking for what cannot be had.
func (h *lossHistory) followCluster() {
	if annex, exists := h.live.find(h.keyOf(partAnnex)); exists && annex.isTerminating() {
		h.annexes++
	}
	maps.DeleteFunc(h.placed, func(part chartPart, _ placement) bool { return !h.isPossible(part) })
}

func (h *lossHistory) isPossible(part chartPart) bool {
	prerequisite, needsMore := prerequisites[part]
	_, intact := h.live.intact(h.keyOf(prerequisite))
	return !needsMore || intact
}

func (h *lossHistory) pickFocus() chartPart {
	likelier := []chartPart{partDatabase, partDatabase, partDatabase, partDatabase, partDatabase, partAnnex, partCRD}
	focus := pick(h.random, slices.Concat(chartParts, likelier)...)
	if !h.isPossible(focus) {
		return prerequisites[focus]
	}
	return focus
}

// pickRun chooses what to do about a part of a release, and writes the files for it.
func (h *lossHistory) pickRun(focus chartPart, release string) lossRun {
	revisions := h.revisionsOf(release)
	_, isPlaced := h.placed[focus]
	switch {
	case !isPlaced:
		h.place(focus, release)
	case len(revisions) == 0: // It is installed as it stands.
	case len(revisions) > 1 && h.chance(25):
		args := []string{"revert", release}
		if h.chance(50) {
			args = append(args, "--to="+pick(h.random, revisions[:len(revisions)-1]...))
		}
		return lossRun{args: args, undoes: h.writeManifest(lossReleases, "")}
	case h.chance(15):
		h.writeManifest(lossReleases, "")
		return lossRun{args: []string{"destroy", pick(h.random, release, release, "--all")}}
	case h.chance(18):
		return h.prune(focus, release)
	default:
		release = h.change(focus, release)
	}
	return h.apply(lossReleases, release)
}

func (h *lossHistory) revisionsOf(release string) (revisions []string) {
	for _, object := range h.live.sorted() {
		if object.recordOf() == release {
			revisions = append(revisions, object.GetLabels()["version"])
		}
	}
	return revisions
}

// change alters, moves or drops a part, or leaves it to be repaired. It returns the release that may fail.
func (h *lossHistory) change(part chartPart, release string) string {
	switch roll := h.random.IntN(100); {
	case roll < 35:
		h.place(part, release)
	case roll < 60:
		return pick(h.random, h.move(part), otherRelease(release), release)
	case roll < 85:
		h.t.Logf("chart %s drops %s", release, h.keyOf(part))
		delete(h.placed, part)
	}
	return release
}

func (h *lossHistory) move(part chartPart) (to string) {
	placed := h.placed[part]
	placed.release = otherRelease(placed.release)
	h.placed[part] = placed
	h.t.Logf("%s moves to chart %s", h.keyOf(part), placed.release)
	return placed.release
}

func (h *lossHistory) prune(focus chartPart, release string) lossRun {
	if h.chance(30) {
		h.move(focus)
	}
	maps.DeleteFunc(h.placed, func(_ chartPart, placed placement) bool { return placed.release == release })
	run := h.apply([]string{otherRelease(release)}, otherRelease(release))
	run.args = append(run.args, "--prune")
	return run
}

// apply prepares an apply of the listed releases, of which one may be made to fail.
func (h *lossHistory) apply(listed []string, mayFail string) lossRun {
	run := lossRun{args: []string{"apply"}}
	templates := map[string][]string{}
	var failing string
	if h.chance(45) {
		failing = mayFail
		if h.chance(20) { // Then --revert-on-failure takes back a release that succeeded.
			failing = pick(h.random, listed...)
		}
		if h.chance(70) {
			h.t.Logf("chart %s has a post hook that fails", failing)
			templates[failing] = []string{failingHook}
			run.pauseAt = pick(h.random, beforePostHook, beforePostHook, "")
		} else {
			h.t.Logf("chart %s has a workload that fails", failing)
			templates[failing] = []string{failingWorkload}
		}
	}
	if h.chance(25) {
		h.t.Log("chart b looks up ConfigMaps, so it may be deferred")
		templates["b"] = append(templates["b"], `# {{ lookup "v1" "ConfigMap" .Release.Namespace "" | empty }}`)
	}
	for _, release := range listed {
		h.writeChart(release, templates[release]...)
	}
	run.undoes = h.writeManifest(listed, failing)
	if failing != "" && h.chance(40) {
		run.args = append(run.args, "--revert-on-failure")
		run.undoes = true
	}
	return run
}

// writeManifest lists releases with new options, and reports whether any of them undoes a failure.
func (h *lossHistory) writeManifest(listed []string, failing string) (undoes bool) {
	h.t.Helper()
	manifest := "name: " + h.namespace + "\ndefaults: {timeout: 15s}\nreleases:\n"
	for _, release := range listed {
		var options []string
		maybe := func(percent int, option string) bool {
			chosen := h.chance(percent)
			if chosen {
				options = append(options, option)
			}
			return chosen
		}
		if release == failing {
			undoes = maybe(55, "atomic: true") || undoes
		} else {
			maybe(70, "wait: false")
		}
		undoes = maybe(25, "cleanupOnFail: true") || undoes
		maybe(60, "onImmutable: recreate")
		maybe(25, "maxHistory: 2")
		maybe(20, "keepHistory: true")
		maybe(15, "takeOwnership: true")
		if release == "b" && len(listed) > 1 {
			maybe(40, "needs: [a]")
		}
		h.t.Logf("release %s: %s", release, strings.Join(options, ", "))
		manifest += fmt.Sprintf("  - {name: %[1]s, chart: ./%[1]s, %[2]s}\n", release, strings.Join(options, ", "))
	}
	h.write("release.yaml", manifest)
	return undoes
}
