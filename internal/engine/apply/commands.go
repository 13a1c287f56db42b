package apply

import (
	"context"
	"fmt"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/program"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A Commander runs the commands of one run's releases. It is safe for concurrent use.
type Commander struct {
	// Context is the name under which the user knows the cluster.
	Context string
	Secrets *mask.Set

	// shared holds the result of each Shared command that was begun, by its CommandID.
	shared parallel.Memo[string, struct{}]
}

// Prepare runs the Prepare commands of releases that are still to be planned, in order, and ends at
// the first that fails. Their plan's request should then say that it is Prepared.
func Prepare(
	ctx context.Context, specs []release.Spec, kubeContext string, secrets *mask.Set, progress func(plan.Event),
) error {
	commander := &Commander{Context: kubeContext, Secrets: secrets}
	for _, spec := range specs {
		w := &Work{}
		w.Spec = spec
		if err := commander.RunAt(ctx, w, release.Prepare, progress); err != nil {
			return fmt.Errorf("%s: %w", spec.ID, err)
		}
	}
	return nil
}

// CommandsAt returns the work's commands of one occasion.
func (w *Work) CommandsAt(occasion release.Occasion) (commands []release.Command) {
	for _, command := range w.Commands {
		if command.When == occasion {
			commands = append(commands, command)
		}
	}
	return commands
}

// RunAt runs the work's commands of one occasion, and ends at the first that fails.
func (c *Commander) RunAt(ctx context.Context, w *Work, occasion release.Occasion, progress func(plan.Event)) error {
	for _, command := range w.CommandsAt(occasion) {
		if err := c.Run(ctx, w, command, progress); err != nil {
			return err
		}
	}
	return nil
}

// CommandID is what the releases that share a command know it by.
func CommandID(c release.Command) string {
	return fmt.Sprintf("%s %q %q %q", c.When, c.Dir, c.Program, c.Args)
}

// Run runs one command. Of the releases that share one, the first runs it, and all get its result.
func (c *Commander) Run(ctx context.Context, w *Work, command release.Command, progress func(plan.Event)) error {
	run := func() error {
		if err := c.run(ctx, w, command, progress); err != nil {
			return c.Secrets.Error(fmt.Errorf("%s command %s: %w", command.When, command.Program, err))
		}
		return nil
	}
	if !command.Shared {
		return run()
	}
	_, err := c.shared.Get(CommandID(command), func() (struct{}, error) { return struct{}{}, run() })
	return err
}

func (c *Commander) run(ctx context.Context, w *Work, command release.Command, progress func(plan.Event)) error {
	if command.Fault != nil {
		return command.Fault
	}
	call := callOf(command)
	// An earlier command may make a program that was not there to be approved.
	if planned := w.Programs[call.Path()]; planned != "" && program.Digest(call.Path()) != planned {
		return errProgramChanged
	}
	call.Env = []string{"RELEASE_NAME=" + w.Name, "RELEASE_NAMESPACE=" + w.Namespace, "RELEASE_CONTEXT=" + c.Context}
	event := plan.Event{
		Stage: plan.Working, ID: w.ID, Action: w.Action, Message: "running (" + string(command.When) + ")",
		Object: &release.Ref{Kind: plan.CommandKind, Name: c.Secrets.Name(command.Program)},
	}
	progress(event)

	limit := time.Duration(w.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w after %s", errTimedOut, limit))
	defer cancel()
	log, err := call.Run(ctx)
	if event.Done, event.Message = err == nil, "succeeded"; err != nil {
		event.Message = "failed"
	}
	if err != nil || !command.Quiet {
		event.Log = c.Secrets.Text(log)
	}
	progress(event)
	return err
}

func callOf(c release.Command) program.Call {
	return program.Call{Name: c.Program, Args: c.Args, Dir: c.Dir}
}
