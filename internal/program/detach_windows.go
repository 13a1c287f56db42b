package program

import (
	"os/exec"
	"syscall"
)

// createNoWindow is Windows' CREATE_NO_WINDOW.
const createNoWindow = 0x08000000

// detach keeps a command off our console. Only the program itself is stopped, and not its children.
func detach(cmd *exec.Cmd) (kill func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: createNoWindow}
	return func() {}
}
