package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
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
	case errors.Is(err, engine.ErrOtherCluster):
		exit = &exitError{exitRefused, err.Error()}
	case errors.Is(err, syscall.EPIPE): // The reader, such as head, has seen enough.
		exit = &exitError{code: exitFailed}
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
	unapplied := len(outcome) - len(outcome.In(plan.Applied))
	switch {
	case len(running) > 0:
		return &exitError{exitInterrupted, "left in the middle of " + strings.Join(running, ", ") +
			", which may stay pending; the next plan says how to go on"}
	case interrupted && (len(outcome) == 0 || unapplied > 0):
		return errInterrupted
	case refused > 0 && !outcome.Wrote():
		return refusef("nothing was applied")
	case failed+refused > 0:
		return fmt.Errorf("%d of %s did not succeed", unapplied, report.Count(len(outcome), "release"))
	default:
		return nil
	}
}

// undoError says how taking a run back went, even if it went well.
func undoError(undo *plan.Undo, interrupted bool) error {
	if undo.Err != nil {
		return fmt.Errorf("the run could not be taken back: %w", undo.Err)
	}
	if err := outcomeError(undo.Outcome, interrupted); err != nil && interrupted {
		return err
	} else if err != nil { // It is not wrapped: a refusal's exit code would say that nothing was written.
		return errors.New("the run was not wholly taken back: " + err.Error())
	}
	if lost := undo.Irreversible(); len(lost) > 0 {
		return fmt.Errorf("the run was not wholly taken back: %s cannot be, as its plan says", strings.Join(lost, ", "))
	}
	taken := report.Count(len(undo.Outcome), "release") + " taken back"
	if left := undo.Left(); len(left) > 0 {
		taken += ", but not wholly:\n" + strings.Join(left, "\n")
	}
	return errors.New(taken)
}

// faultOf returns a release's error, if it has one.
func faultOf(id release.ID, message string) error {
	if message == "" {
		return nil
	}
	return fmt.Errorf("%s: %s", id, message)
}
