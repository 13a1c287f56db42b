package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestWriteLeavesAReaderTheOldContent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	writeErr := Write(path, []byte("old"), 0o644)
	reader, err := os.Open(path)
	if err := errors.Join(writeErr, err, Write(path, []byte("new"), 0o600)); err != nil {
		t.Fatal(err)
	}
	defer reader.Close()

	if got, err := io.ReadAll(reader); string(got) != "old" {
		t.Errorf("the earlier reader got %q, error %v", got, err)
	}
	if got, err := os.ReadFile(path); string(got) != "new" {
		t.Errorf("a later reader got %q, error %v", got, err)
	}
}

func TestWriteLeavesNoDraftWhenItFails(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "folder")
	if err := os.Mkdir(path, 0o700); err != nil {
		t.Fatal(err)
	}
	if Write(path, []byte("new"), 0o600) == nil {
		t.Error("a folder was replaced")
	}
	if entries, err := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder holds %v, error %v", entries, err)
	}
}
