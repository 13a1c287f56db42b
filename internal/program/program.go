// Package program runs the user's programs, with no shell and within limits of time and size.
package program

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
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
	// Limit is how many bytes Output takes, if not the default.
	Limit int
}

// Path returns the program's file, or "" for one that is looked for on PATH.
func (c Call) Path() string {
	switch {
	case !strings.ContainsAny(c.Name, `/\`):
		return ""
	case filepath.IsAbs(c.Name):
		return c.Name
	default:
		return filepath.Join(c.Dir, c.Name)
	}
}

// command returns the call as a command that ends with ctx.
func (c Call) command(ctx context.Context) *exec.Cmd {
	name := c.Name
	if path := c.Path(); path != "" {
		name, _ = filepath.Abs(path) // Without it, the program is not found, and that is reported.
	}
	cmd := exec.CommandContext(ctx, name, c.Args...)
	cmd.Dir, cmd.Env, cmd.Stdin = c.Dir, append(os.Environ(), c.Env...), strings.NewReader(c.Input)
	cmd.WaitDelay = time.Second // Its own children may keep the pipes open.
	return cmd
}
