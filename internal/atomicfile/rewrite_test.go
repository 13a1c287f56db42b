//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"testing"
)

func TestRewriteIsAllOrNothingAndKeepsModesAndLinks(t *testing.T) {
	passes, fails := func() error { return nil }, func() error { return errors.New("no") }
	for name, c := range map[string]struct {
		lastWas string
		check   func() error
		want    string
	}{
		"all is well":        {"the old", passes, "new"},
		"the check fails":    {"the old", fails, "the old"},
		"a file has changed": {"another", passes, "the old"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			old := []byte("the old")
			if err := errors.Join(
				os.WriteFile("target", old, 0o600), os.Chmod("target", 0o751), os.Symlink("target", "soft"),
				os.WriteFile("twin", old, 0o600), os.Link("twin", "hard"),
			); err != nil {
				t.Fatal(err)
			}
			err := Rewrite([]Edit{{"soft", old, []byte("new")}, {"hard", []byte(c.lastWas), []byte("new")}}, c.check)
			if (err == nil) != (c.want == "new") {
				t.Errorf("got the error %v", err)
			}
			for _, path := range []string{"target", "soft", "twin", "hard"} {
				if got, _ := os.ReadFile(path); string(got) != c.want {
					t.Errorf("%s holds %q, want %q", path, got, c.want)
				}
			}
			link, _ := os.Lstat("soft")
			target, _ := os.Stat("target")
			if link.Mode()&fs.ModeSymlink == 0 || target.Mode() != 0o751 {
				t.Errorf("the modes are %s and %s", link.Mode(), target.Mode())
			}
		})
	}
}
