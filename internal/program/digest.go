package program

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"strings"
)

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

// Digest identifies the content of a program's file. It is "" for one that cannot be read.
func Digest(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
