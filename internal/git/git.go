// Package git reads commits through the user's git program. It changes nothing in a repository.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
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
	cmd := exec.CommandContext(ctx, "git", slices.Concat(inert, []string{"-C", c.dir}, args)...)
	if c.index != "" {
		cmd.Env = append(os.Environ(), "GIT_INDEX_FILE="+c.index)
	}
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git: %s", bytes.TrimSpace(exit.Stderr))
	}
	return strings.TrimSuffix(string(output), "\n"), err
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
