package main

import (
	"context"
	"os/exec"
	"strings"
)

// commitOf returns the git commit that a folder is at, with "-dirty" if its
// tracked files have changed since. Outside a repository it returns "".
func commitOf(ctx context.Context, dir string) string {
	git := func(args ...string) string {
		output, _ := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-C", dir}, args...)...).Output()
		return strings.TrimSpace(string(output))
	}
	commit := git("rev-parse", "--verify", "--quiet", "HEAD")
	if commit != "" && git("status", "--porcelain", "--untracked-files=no", ".") != "" {
		commit += "-dirty"
	}
	return commit
}
