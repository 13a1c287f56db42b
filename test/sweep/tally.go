package main

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// A tally prints each chart's outcomes as they come, and counts them.
type tally struct {
	mu          sync.Mutex
	out         io.Writer
	done, total int
	installs    map[installer]int
	// faults counts the charts that have a fault, however often each has it.
	faults map[cell]int
}

// A cell is a place in the table of counts.
type cell struct {
	kind faultKind
	by   installer
}

func newTally(out io.Writer, charts int) *tally {
	return &tally{out: out, total: charts, installs: map[installer]int{}, faults: map[cell]int{}}
}

func (t *tally) add(chart string, outcomes []outcome, elapsed time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	verdict := "ok"
	var details strings.Builder
	found := map[cell]bool{}
	for _, o := range outcomes {
		if o.skipped != "" {
			fmt.Fprintf(&details, "    %s: cannot install it: %s\n", o.by, oneLine(o.skipped))
			continue
		}
		t.installs[o.by]++
		for _, f := range o.faults {
			fmt.Fprintf(&details, "    %s: %s: %s\n", o.by, f.kind, oneLine(f.detail))
			found[cell{f.kind, o.by}] = true
		}
	}
	for c := range found {
		t.faults[c]++
		verdict = "FAULT"
	}
	if outcomes[0].skipped != "" {
		verdict = "skipped"
	}
	t.done++
	fmt.Fprintf(t.out, "%3d/%d %-7s %5.1f s  %s\n%s", t.done, t.total, verdict, elapsed.Seconds(), chart, &details)
}

func oneLine(text string) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(text), " "))
}

func (t *tally) printTable() {
	fmt.Fprintf(t.out, "\n| Of %d charts | helm3 install | helm4 install | apply |\n|---|---|---|---|\n", t.done)
	fmt.Fprintf(t.out, "| tried | %d | %d | %d |\n", t.installs[byHelm3], t.installs[byHelm4], t.installs[byPlugin])
	for _, kind := range []faultKind{falseChange, falseBlocker} {
		fmt.Fprintf(t.out, "| with a %s | %d | %d | %d |\n", kind,
			t.faults[cell{kind, byHelm3}], t.faults[cell{kind, byHelm4}], t.faults[cell{kind, byPlugin}])
	}
	for _, kind := range []faultKind{falsePodFinding, missedPodRefusal} {
		fmt.Fprintf(t.out, "| with a %s | | | %d |\n", kind, t.faults[cell{kind, byPlugin}])
	}
}
