package git_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubectlrelease/kubectl-release/internal/git"
)

const prelude = `set -e
put() { mkdir -p "$(dirname "$1")"; printf '%s' "$2" > "$1"; }
commit() { git add --all; git commit --quiet --message Change; }
git init --quiet
`

// repository runs a shell script in a new repository, which becomes the current folder.
// It returns the folder of temporary files.
func repository(t *testing.T, script string) (temporary string) {
	t.Helper()
	config := filepath.Join(t.TempDir(), "config")
	settings := "[user]\nname = Test\nemail = test@example.com\n[protocol.file]\nallow = always\n"
	if err := os.WriteFile(config, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	t.Setenv("OTHER", t.TempDir())
	t.Chdir(t.TempDir())
	temporary = t.TempDir()
	t.Setenv("TMPDIR", temporary)
	if output, err := exec.CommandContext(t.Context(), "sh", "-c", prelude+script).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return temporary
}

// onlyFitting takes, of a folder named sifted, the entries whose names say that they fit.
func onlyFitting(committed, _ string) func(string) bool {
	if filepath.Base(committed) != "sifted" {
		return nil
	}
	return func(entry string) bool { return strings.HasPrefix(entry, "fits") }
}

func checkOut(t *testing.T, revision string) *git.Checkout {
	t.Helper()
	checkout, err := git.CheckOut(t.Context(), ".", revision, onlyFitting)
	if err != nil {
		t.Fatal(err)
	}
	return checkout
}

type files = map[string]string

// filesIn returns the content of each file below a folder, and "" for a link to a folder.
func filesIn(t *testing.T, root string) files {
	t.Helper()
	found := files{}
	if err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(filepath.Join(root, path))
			found[path] = string(content)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return found
}

const submodule = `(cd $OTHER; git init --quiet; put a old; commit); git submodule --quiet add $OTHER sub; commit; `

func TestCheckOut(t *testing.T) {
	for _, c := range []struct {
		name, script string
		want         files
	}{
		{
			"not what is staged, changed or new",
			`put a old; put b old; commit; put a staged; git add a; put b changed; put c new`,
			files{"a": "old", "b": "old"},
		},
		{
			"what an archive would leave out or rewrite",
			`put a '$Format:%H$'; put b text; commit; printf 'a export-subst\nb export-ignore' > .git/info/attributes`,
			files{"a": "$Format:%H$", "b": "text"},
		},
		{
			"what a sparse checkout leaves out",
			`put here/a 1; put there/b 2; commit; git sparse-checkout set here`,
			files{"here/a": "1", "there/b": "2"},
		},
		{
			"ignored files, unless the commit has them or lacks their folder",
			`put old.key committed; commit; git rm --quiet --cached old.key; echo '*.key' > .git/info/exclude
			put old.key ignored; put new.key ignored; put new/a.key ignored; put new/b new`,
			files{"old.key": "committed", "new.key": "ignored"},
		},
		{
			"what passes the filter, of a folder that is ignored whole or in part",
			`echo '*.tgz' > .git/info/exclude; put a/README 1; put b/sifted/README 2; commit
			for dir in a b; do put $dir/sifted/fits.tgz built; put $dir/sifted/other.tgz built; done`,
			files{"a/README": "1", "a/sifted/fits.tgz": "built", "b/sifted/README": "2", "b/sifted/fits.tgz": "built"},
		},
		{
			"a submodule as the commit pins it",
			submodule + `git rm --quiet --cached .gitmodules; git commit --quiet --message Less; cd sub; put a new; commit`,
			files{"sub/a": "old"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			temporary := repository(t, c.script)
			before := filesIn(t, ".")
			checkout := checkOut(t, "HEAD")
			if difference := cmp.Diff(c.want, filesIn(t, checkout.Root)); difference != "" {
				t.Errorf("the copy (-want +got):\n%s", difference)
			}
			if err := checkout.Remove(); err != nil {
				t.Fatal(err)
			}
			if difference := cmp.Diff(before, filesIn(t, ".")); difference != "" {
				t.Errorf("the repository has changed:\n%s", difference)
			}
			wantEmpty(t, temporary)
		})
	}
}

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("it left %v: %v", left, err)
	}
}

func TestCheckOutFails(t *testing.T) {
	for _, c := range []struct{ name, script, revision, want string }{
		{"an unknown commit", `put a 1; commit`, "other", `git has no commit "other"`},
		{"a flag", `put a 1; commit`, "--all", `git has no commit "--all"`},
		{"a file", `put a 1; commit`, "HEAD:a", `git has no commit "HEAD:a"`},
		{
			"a commit that a submodule lacks",
			submodule + `git update-index --cacheinfo 160000,$(git rev-parse HEAD),sub; git commit --quiet --message Move`,
			"HEAD", "submodule sub: ",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			temporary := repository(t, c.script)
			if _, err := git.CheckOut(t.Context(), ".", c.revision, onlyFitting); err == nil ||
				!strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %s", err, c.want)
			}
			wantEmpty(t, temporary)
		})
	}
}

func TestFilesGoByTheirOwnNames(t *testing.T) {
	repository(t, `put deploy/prod/release.yaml 1; commit`)
	t.Chdir("deploy/prod")
	checkout := checkOut(t, "HEAD")
	for _, path := range []string{".", "release.yaml", "values/a", "../common.yaml", "../production/a", "../../top"} {
		copied, err := checkout.Path(path)
		if err != nil || !strings.HasPrefix(copied, checkout.Root) {
			t.Fatalf("%s is at %s: %v", path, copied, err)
		}
		if got, want := checkout.Rename("open "+copied+":3: bad", false), "open "+path+":3: bad"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if copied, err := checkout.Path("../../../outside"); err == nil {
		t.Errorf("a file outside the repository is at %s", copied)
	}
}

func TestOnlyAnAbsolutePathIntoTheWorkTreeIsRedirected(t *testing.T) {
	repository(t, `put a 1; commit; echo ignored > .git/info/exclude; put ignored/b 2`)
	checkout := checkOut(t, "HEAD")
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	linked, outside := filepath.Join(checkout.Root, "ignored", "b"), filepath.Join(os.Getenv("OTHER"), "a")
	for path, want := range map[string]string{
		filepath.Join(here, "a"): filepath.Join(checkout.Root, "a"), here: checkout.Root,
		"a": "a", "": "", linked: linked, outside: outside,
	} {
		if got := checkout.Redirect(path); got != want {
			t.Errorf("%q leads to %q, want %q", path, got, want)
		}
	}
}

func TestHead(t *testing.T) {
	const monitor = `put .git/monitor '#!/bin/sh
		touch "$TMPDIR/ran"'; chmod +x .git/monitor; git config core.fsmonitor .git/monitor`
	for _, c := range []struct{ name, script, want string }{
		{"no commit", ``, `^$`},
		{"a new file", `put a 1; commit; put b 2`, `^[0-9a-f]{40}$`},
		{"a changed file", `put a 1; commit; put a 22`, `^[0-9a-f]{40}-dirty$`},
		{"a sparse checkout", `put here/a 1; put there/b 2; commit; git sparse-checkout set here`, `^[0-9a-f]{40}$`},
		{"a program of the repository", `put a 1; commit; ` + monitor, `^[0-9a-f]{40}$`},
	} {
		t.Run(c.name, func(t *testing.T) {
			temporary := repository(t, c.script)
			if got := git.Head(t.Context(), "."); !regexp.MustCompile(c.want).MatchString(got) {
				t.Errorf("got %q, want %s", got, c.want)
			}
			wantEmpty(t, temporary)
		})
	}
}
