package program

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"time"
)

const (
	// maxLog is how much is kept of a log. docs/applying.md states it, and grace.
	maxLog = 64 << 10
	// grace is how long a program has to end once it is told to.
	grace = 3 * time.Second
)

// Run runs the program away from the terminal, and returns the end of what it prints on both
// streams. When ctx ends, so do the program and those that it has started.
func (c Call) Run(ctx context.Context) (log string, err error) {
	cmd, output := c.command(ctx), &tail{}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = output, output, grace
	kill := detach(cmd)
	switch err = cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // It may leave something running on purpose.
		err = nil
	case ctx.Err() != nil:
		kill()
		err = context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		err = errors.New("it is not on PATH")
	}
	return output.String(), err
}

// A tail keeps the end of what is written to it.
type tail struct{ content []byte }

func (t *tail) Write(output []byte) (int, error) {
	if t.content = append(t.content, output...); len(t.content) > 4*maxLog {
		t.content = bytes.Clone(t.content[len(t.content)-maxLog-1:])
	}
	return len(output), nil
}

// String leaves out the line that the limit cuts, since a part of a secret may not be recognised.
func (t *tail) String() string {
	if len(t.content) <= maxLog {
		return string(t.content)
	}
	_, whole, _ := bytes.Cut(t.content[len(t.content)-maxLog:], []byte("\n"))
	return "(Earlier output is left out.)\n" + string(whole)
}
