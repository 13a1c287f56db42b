// Package git reads commits through the user's git program. It changes nothing in a repository.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/bounded"
	"github.com/kubectlrelease/kubectl-release/internal/program"
)

// A command is git in a folder.
type command struct {
	dir string
	// index is a file to use in place of the repository's own index.
	index string
}

// inert keeps git from running a repository's hooks, and from writing beside its index.
var inert = []string{
	"--no-optional-locks", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.splitIndex=false",
	"-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false",
}

func (c command) run(ctx context.Context, args ...string) (string, error) {
	call := program.Call{Name: "git", Args: slices.Concat(inert, []string{"-C", c.dir}, args), Limit: bounded.Size}
	if c.index != "" {
		call.Env = []string{"GIT_INDEX_FILE=" + c.index}
	}
	output, err := call.OutputContext(ctx)
	if failure, ok := errors.AsType[program.Failure](err); ok {
		err = fmt.Errorf("git: %s", failure.Message)
	}
	return strings.TrimSuffix(output, "\n"), err
}

// list returns the entries that a command prints with -z.
func (c command) list(ctx context.Context, args ...string) ([]string, error) {
	output, err := c.run(ctx, append(args, "-z")...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}

// Head returns the commit that a folder is at, with "-dirty" if its tracked files have
// changed since. Outside a repository it returns "".
func Head(ctx context.Context, dir string) string {
	git := command{dir: dir}
	commit, err := git.run(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	if err != nil {
		return ""
	}
	if changed, _ := git.run(ctx, "status", "--porcelain", "--untracked-files=no", "."); changed != "" {
		commit += "-dirty"
	}
	return commit
}
