// Package headroom sets how much garbage its importer may have: a third of what it keeps, and 48 MiB.
// A plan makes much garbage and keeps little, so Go's first goal of 4 MiB would have it
// collect dozens of times, some before main starts. And Go would let a large run double.
package headroom

import (
	"os"
	"runtime/debug"
)

// The ballast counts as live, and takes no memory because it is never touched.
var ballast []byte //nolint:unused // Holding it is its use.

func init() {
	if os.Getenv("GOGC") == "" {
		ballast = make([]byte, 144<<20)
		debug.SetGCPercent(33)
	}
}
