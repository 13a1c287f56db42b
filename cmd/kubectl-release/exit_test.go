package main

import (
	"errors"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

func TestOutcomeDecidesTheExitCode(t *testing.T) {
	for name, test := range map[string]struct {
		stages      []plan.Stage
		interrupted bool
		want        int
	}{
		"all applied":              {[]plan.Stage{plan.Applied, plan.Applied}, false, exitOK},
		"the rest deferred":        {[]plan.Stage{plan.Applied, plan.Postponed}, false, exitOK},
		"one failed":               {[]plan.Stage{plan.Applied, plan.Failed}, false, exitFailed},
		"refused before any write": {[]plan.Stage{plan.Refused, plan.Skipped}, false, exitRefused},
		"refused after a write":    {[]plan.Stage{plan.Applied, plan.Refused}, false, exitFailed},
		"refused beside a failure": {[]plan.Stage{plan.Failed, plan.Refused}, false, exitFailed},
		"interrupted":              {[]plan.Stage{plan.Failed, plan.Interrupted}, true, exitInterrupted},
		"interrupted at the start": {nil, true, exitInterrupted},
		"interrupted too late":     {[]plan.Stage{plan.Applied}, true, exitOK},
		"abandoned":                {[]plan.Stage{plan.Applied, plan.Started}, true, exitInterrupted},
	} {
		t.Run(name, func(t *testing.T) {
			var outcome plan.Outcome
			for _, stage := range test.stages {
				outcome = append(outcome, plan.Event{Stage: stage})
			}
			err, got := outcomeError(outcome, test.interrupted), exitOK
			if exit, explicit := errors.AsType[*exitError](err); explicit {
				got = exit.code
			} else if err != nil {
				got = exitFailed
			}
			if got != test.want {
				t.Errorf("got exit %d (%v), want %d", got, err, test.want)
			}
		})
	}
}
