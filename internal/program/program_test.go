//go:build unix

package program_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/program"
)

func shell(script string) program.Call { return program.Call{Name: "sh", Args: []string{"-c", script}} }

func TestProgramIsFoundFromItsFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	script := []byte("#!/bin/sh\necho \"$1|$WORD|$(cat)|${PWD##*/}\"\n")
	if err := errors.Join(os.Mkdir("sub", 0o700), os.WriteFile("sub/say", script, 0o700)); err != nil {
		t.Fatal(err)
	}
	call := program.Call{Name: "./say", Args: []string{"a $b"}, Dir: "sub", Env: []string{"WORD=c"}, Input: "d"}
	if got, err := call.Output(); err != nil || got != "a $b|c|d|sub\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if call.Path() != "sub/say" || shell("").Path() != "" {
		t.Errorf("the paths are %q and %q", call.Path(), shell("").Path())
	}
	if len(program.Digest("sub/say")) != 64 || program.Digest("sub")+program.Digest("gone") != "" {
		t.Error("only a file has a digest")
	}
}

func TestOutputSaysWhyItFailed(t *testing.T) {
	for want, call := range map[string]program.Call{
		"sh: exit status 3: no luck":                  shell("echo kept; echo no luck >&2; exit 3"),
		"sh: it prints more than the limit of 16 MiB": shell("exec yes"),
		"the program no-such-program is not on PATH":  {Name: "no-such-program"},
	} {
		if got, err := call.Output(); got != "" || err == nil || err.Error() != want {
			t.Errorf("got %q, %v; want %s", got, err, want)
		}
	}
}

func TestOutputWaitsForAChildThatStillPrints(t *testing.T) {
	if got, err := shell("echo one; (sleep 1.2; echo two) &").Output(); got != "one\ntwo\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestRunKeepsBothStreamsInOrder(t *testing.T) {
	log, err := shell("echo one; echo two >&2; cat; echo three; exit 3").Run(t.Context())
	if log != "one\ntwo\nthree\n" || err == nil || err.Error() != "exit status 3" {
		t.Errorf("got %q, %v", log, err)
	}
}

func TestRunKeepsTheLastWholeLines(t *testing.T) {
	log, err := shell("yes 0123456789 | head -n 100000; echo end").Run(t.Context())
	if err != nil || len(log) > 65<<10 || len(log) < 63<<10 {
		t.Fatalf("got %d bytes, %v", len(log), err)
	}
	if rest := strings.ReplaceAll(log, "0123456789\n", ""); rest != "(Earlier output is left out.)\nend\n" {
		t.Errorf("beside whole lines it has %q", rest)
	}
}

func TestRunEndsWithItsChildren(t *testing.T) {
	// The pipe opens once the child runs, and ends once it is gone.
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancelCause(t.Context())
	cause, ended := errors.New("enough"), make(chan error)
	go func() {
		_, err := shell("sleep 86400 > '" + pipe + "' & wait").Run(ctx)
		ended <- err
	}()
	child, err := os.Open(pipe)
	if err != nil {
		t.Fatal(err)
	}
	defer child.Close()
	stop(cause)
	if _, err := io.ReadAll(child); err != nil {
		t.Error(err)
	}
	if err := <-ended; !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}
