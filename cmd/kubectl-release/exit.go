package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// The exit codes. Scripts depend on them.
const (
	exitOK          = 0
	exitFailed      = 1
	exitChanges     = 2
	exitRefused     = 3
	exitInterrupted = 130
)

// An exitError ends the program with a code, and with a message unless that is
// empty.
type exitError struct {
	code    int
	message string
}

func (e *exitError) Error() string { return e.message }

func refusef(format string, args ...any) error {
	return &exitError{exitRefused, fmt.Sprintf(format, args...)}
}

var errInterrupted = &exitError{exitInterrupted, "interrupted"}

// exitCode prints an error, if there is one, and returns its exit code.
func (a *app) exitCode(stop context.Context, err error) int {
	if err == nil {
		return exitOK
	}
	exit, explicit := errors.AsType[*exitError](err)
	switch {
	case explicit:
	case stop.Err() != nil:
		exit = errInterrupted
	default:
		exit = &exitError{exitFailed, err.Error()}
	}
	lead := report.Danger.Of("error: ")
	for line := range strings.Lines(exit.message) {
		line = strings.TrimRight(line, "\r\n")
		if line != "" {
			_ = a.stderr().Line(lead, report.Plain.Of(strings.ReplaceAll(line, "\t", "  ")))
			lead = report.Plain.Of("       ")
		}
	}
	return exit.code
}

// outcomeError returns the exit that an apply deserves.
func outcomeError(outcome plan.Outcome, interrupted bool) error {
	var running []string
	for _, event := range outcome {
		if !event.Stage.Final() {
			running = append(running, event.ID.String())
		}
	}
	failed, refused := len(outcome.In(plan.Failed)), len(outcome.In(plan.Refused))
	switch {
	case len(running) > 0:
		return &exitError{exitInterrupted, "left in the middle of " + strings.Join(running, ", ") + ", which may stay pending; the next plan says how to go on"}
	case interrupted && (len(outcome) == 0 || slices.ContainsFunc(outcome, func(e plan.Event) bool { return e.Stage != plan.Applied })):
		return errInterrupted
	case refused > 0 && !outcome.Wrote():
		return refusef("nothing was applied")
	case failed+refused > 0:
		return fmt.Errorf("%d of %s did not succeed", len(outcome)-len(outcome.In(plan.Applied)), report.Count(len(outcome), "release"))
	default:
		return nil
	}
}
