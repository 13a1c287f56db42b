// Package program runs the user's programs, with no shell and within limits of time and size.
package program

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// The limits on a program whose output is read. docs/helmfile.md states them.
const (
	timeout   = 2 * time.Minute
	maxOutput = 16 << 20
)

// A Call is one run of a program.
type Call struct {
	// Name is looked for on PATH, or from Dir if it has a slash.
	Name string
	Args []string
	Dir  string
	// Env is added to our own environment.
	Env   []string
	Input string
}

// Cmd returns the call as a command that ends with ctx.
func (c Call) Cmd(ctx context.Context) *exec.Cmd {
	name := c.Name
	if path := c.Path(); path != "" {
		name, _ = filepath.Abs(path) // Without it, the program is not found, and that is reported.
	}
	cmd := exec.CommandContext(ctx, name, c.Args...)
	cmd.Dir, cmd.Env, cmd.Stdin = c.Dir, append(os.Environ(), c.Env...), strings.NewReader(c.Input)
	cmd.WaitDelay = time.Second // Its own children may keep the pipes open.
	return cmd
}

// Output runs the program, and returns what it prints. An error has what it printed as errors.
func (c Call) Output() (string, error) {
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it has not ended after %s", timeout))
	defer cancel()
	cmd := c.Cmd(ctx)
	stdout, stderr := &limited{stop: stop}, &limited{stop: stop}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s: %w", c.Name, context.Cause(ctx))
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("the program %s is not on PATH", c.Name)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", fmt.Errorf("%s: %w: %s", c.Name, err, bytes.TrimSpace(stderr.content))
	default:
		return string(stdout.content), nil
	}
}

// limited stops a program that prints too much.
type limited struct {
	content []byte
	stop    context.CancelCauseFunc
}

func (l *limited) Write(output []byte) (int, error) {
	if len(l.content)+len(output) > maxOutput {
		err := fmt.Errorf("it prints more than the limit of %d MiB", maxOutput>>20)
		l.stop(err)
		return 0, err
	}
	l.content = append(l.content, output...)
	return len(output), nil
}
