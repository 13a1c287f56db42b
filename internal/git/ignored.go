package git

import (
	"context"
	"os"
	"path/filepath"
)

// linkIgnored links into a copy what git ignores in the work tree, and so is in no commit.
func linkIgnored(ctx context.Context, from, to string) error {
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
	isSubcharts := func(dir string) bool {
		return filepath.Base(dir) == "charts" && exists(filepath.Join(to, filepath.Dir(dir), "Chart.yaml"))
	}
	linkSubchart := func(name string) {
		chart := filepath.Dir(filepath.Dir(name))
		if suits(filepath.Base(name), filepath.Join(to, chart), filepath.Join(from, chart)) {
			_ = copied.Mkdir(filepath.Dir(name), 0o700)
			link(name)
		}
	}
	for _, name := range ignored {
		switch name = filepath.Clean(name); {
		case isSubcharts(name):
			entries, _ := os.ReadDir(filepath.Join(from, name))
			for _, entry := range entries {
				linkSubchart(filepath.Join(name, entry.Name()))
			}
		case isSubcharts(filepath.Dir(name)):
			linkSubchart(name)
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
