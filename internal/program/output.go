package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/bounded"
)

// defaultLimit is how much a program may print. It is what a file of values may have.
const defaultLimit = 16 << 20

// A Failure is a program's exit with another code than 0.
type Failure struct {
	*exec.ExitError
	// Message is what it printed as errors.
	Message string
}

func (f Failure) Error() string { return fmt.Sprintf("%s: %s", f.ExitError, f.Message) }

// ErrNotFound says that a program is not installed.
var ErrNotFound = errors.New("is not on PATH")

// Output runs the program, and returns what it prints.
func (c Call) Output() (string, error) { return c.OutputContext(context.Background()) }

// OutputContext is Output for a program that also ends with ctx.
func (c Call) OutputContext(ctx context.Context) (string, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, bounded.Time, fmt.Errorf("it has not ended after %s", bounded.Time))
	defer cancel()
	cmd := c.command(ctx)
	stdout := &limited{limit: cmp.Or(c.Limit, defaultLimit), stop: stop}
	stderr := &limited{limit: defaultLimit, stop: stop}
	cmd.Stderr = stderr
	err := runToEnd(ctx, cmd, stdout)
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout.content.String(), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("the program %s %w", c.Name, ErrNotFound)
	case failed:
		err = Failure{exit, strings.TrimSpace(stderr.content.String())}
	}
	return "", fmt.Errorf("%s: %w", c.Name, err)
}

// runToEnd reads stdout until it is closed, by the program's children too. cmd.Run would give up on
// those after WaitDelay, and a part of a manifest would pass for all of it.
func runToEnd(ctx context.Context, cmd *exec.Cmd, stdout io.Writer) error {
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = pipe.Close() })()
	_, err = io.Copy(stdout, pipe)
	return cmp.Or(err, cmd.Wait())
}

// limited stops a program that prints too much.
type limited struct {
	content strings.Builder
	limit   int
	stop    context.CancelCauseFunc
}

func (l *limited) Write(output []byte) (int, error) {
	if l.content.Len()+len(output) > l.limit {
		err := fmt.Errorf("it prints more than the limit of %d MiB", l.limit>>20)
		l.stop(err)
		return 0, err
	}
	return l.content.Write(output)
}
