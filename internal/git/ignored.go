package git

import (
	"context"
	"os"
	"path/filepath"
)

// A Filter is asked about a folder, by its paths in the copy and in the work tree. If only some of what git
// ignores in it suits the commit, it returns the test of an entry's name, and otherwise nil.
type Filter func(committed, current string) (suits func(entry string) bool)

// linkIgnored links into a copy what git ignores in the work tree, and so is in no commit.
func linkIgnored(ctx context.Context, from, to string, filter Filter) error {
	ignored, err := command{dir: from}.list(ctx, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	copied, err := os.OpenRoot(to) // A commit's own links must not lead these out of the copy.
	if err != nil {
		return err
	}
	defer copied.Close()
	// What the commit has of a name wins, a folder that it lacks is not made, and
	// what cannot be linked is reported by whatever reads it.
	link := func(name string) { _ = copied.Symlink(filepath.Join(from, name), name) }
	filterOf := func(dir string) func(string) bool { return filter(filepath.Join(to, dir), filepath.Join(from, dir)) }
	linkIf := func(suits func(string) bool, dir, entry string) {
		if suits(entry) {
			_ = copied.Mkdir(dir, 0o700)
			link(filepath.Join(dir, entry))
		}
	}
	for _, name := range ignored {
		name = filepath.Clean(name)
		switch own, parents := filterOf(name), filterOf(filepath.Dir(name)); {
		case own != nil:
			entries, _ := os.ReadDir(filepath.Join(from, name))
			for _, entry := range entries {
				linkIf(own, name, entry.Name())
			}
		case parents != nil:
			linkIf(parents, filepath.Dir(name), filepath.Base(name))
		default:
			link(name)
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
