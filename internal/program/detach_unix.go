//go:build unix

package program

import (
	"os/exec"
	"syscall"
)

// detach gives a command a session of its own. It then has no terminal to write on, and can be
// stopped together with its children. kill ends those of them that have not obeyed.
func detach(cmd *exec.Cmd) (kill func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return func() {
		if cmd.Process != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // Most likely none is left.
		}
	}
}
