//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

func hasOtherNames(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}

func keepOwner(path string, was fs.FileInfo) {
	if stat, ok := was.Sys().(*syscall.Stat_t); ok && os.Chown(path, int(stat.Uid), int(stat.Gid)) != nil {
		_ = os.Chown(path, -1, int(stat.Gid)) // Only root can give a file away.
	}
}
