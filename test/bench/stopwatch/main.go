//go:build linux

// Command stopwatch runs a command, and writes to a file its time in nanoseconds
// and the peak memory of its largest process in KiB. It is a program of its own
// because Linux counts a parent's memory towards its child's peak.
//
// Usage: stopwatch FILE COMMAND [ARGUMENT...]
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"syscall"
	"time"
)

func main() {
	cmd := exec.Command(os.Args[2], os.Args[3:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		log.Fatal(err)
	}
	reading := fmt.Sprintln(int64(time.Since(start)), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if err := os.WriteFile(os.Args[1], []byte(reading), 0o600); err != nil {
		log.Fatal(err)
	}
	os.Exit(cmd.ProcessState.ExitCode())
}
