package sops_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/sops"
)

// Decryption itself is tested with the real program, in test/e2e.
func TestWithoutTheProgram(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := sops.Documents("sops.go"); err == nil || !strings.Contains(err.Error(), "needs the sops program") {
		t.Errorf("got %v, want the program named", err)
	}
	if _, err := sops.Documents("absent.yaml"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want a missing file, which may be optional", err)
	}
}
