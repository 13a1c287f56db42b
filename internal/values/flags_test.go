package values_test

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/values"
)

func TestAnUnreadableSetFileIsNamedByItsKey(t *testing.T) {
	const want = "cannot read what --set-file names for auth.password"
	for cause, reason := range map[error]string{
		&fs.PathError{Op: "open", Path: "herring", Err: fs.ErrNotExist}: ": file does not exist",
		errors.New("cannot fetch herring"):                              "",
	} {
		flags := values.Flags{SetFile: []string{"a=there,auth.password=herring,z=there"}}
		flags.Read = func(name string) ([]byte, error) {
			if name == "there" {
				return nil, nil
			}
			return nil, cause
		}
		if _, err := flags.ReadValues(release.Reader{}, nil); err == nil || err.Error() != want+reason {
			t.Errorf("got %v, want %s", err, want+reason)
		}
	}
}
