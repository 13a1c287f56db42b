package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A Checkout is the files of a commit, in a temporary folder that only the user can read.
type Checkout struct {
	// Root is the copy of the repository's top folder.
	Root string
	// workTree is that top folder.
	workTree string
	filter   Filter
}

// CheckOut copies a commit of the repository that dir lies in. What git ignores is in no commit, and
// is linked from the work tree if it passes the filter. Remove the result when done.
func CheckOut(ctx context.Context, dir, revision string, filter Filter) (*Checkout, error) {
	workTree, err := command{dir: dir}.run(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	commit, err := command{dir: dir}.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("git has no commit %q; check its name, or fetch it, which a shallow clone needs", revision)
	}
	temporary, err := os.MkdirTemp("", "kubectl-release-git-")
	if err != nil {
		return nil, err
	}
	c := &Checkout{Root: filepath.Join(temporary, "files"), workTree: filepath.FromSlash(workTree), filter: filter}
	if err := c.extract(ctx, ".", commit); err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	return c, nil
}

// Remove deletes the copy.
func (c *Checkout) Remove() error { return os.RemoveAll(filepath.Dir(c.Root)) }

// Path returns where the copy has a file of the work tree.
func (c *Checkout) Path(path string) (string, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if resolved, missing := filepath.EvalSymlinks(dir); missing == nil { // git names its top folder so.
		dir = resolved
	}
	inside, _ := filepath.Rel(c.workTree, filepath.Join(dir, filepath.Base(path)))
	if err != nil || !filepath.IsLocal(inside) {
		return "", fmt.Errorf("%s lies outside the repository %s", path, c.workTree)
	}
	return filepath.Join(c.Root, inside), nil
}

// Redirect returns the copy's path for an absolute one that leads into the work tree, and any other as it is.
func (c *Checkout) Redirect(path string) string {
	if !filepath.IsAbs(path) || strings.HasPrefix(path+string(filepath.Separator), c.Root+string(filepath.Separator)) {
		return path
	}
	if copied, err := c.Path(path); err == nil {
		return copied
	}
	return path
}

// Rename puts the work tree's paths in place of the copy's in a text, since people know the files by those.
// They start at the current folder, unless they are to be absolute.
func (c *Checkout) Rename(text string, absolute bool) string {
	here, _ := os.Getwd()
	here, err := filepath.EvalSymlinks(here)
	copied := regexp.MustCompile(regexp.QuoteMeta(c.Root) + `[^\s:;"']*`)
	return copied.ReplaceAllStringFunc(text, func(path string) string {
		path = c.workTree + strings.TrimPrefix(path, c.Root)
		if relative, unrelated := filepath.Rel(here, path); !absolute && err == nil && unrelated == nil {
			return relative
		}
		return path
	})
}

// extract copies a commit of the repository or submodule at a path. git archive would leave
// out or rewrite what the export attributes name.
func (c *Checkout) extract(ctx context.Context, path, commit string) error {
	from, to := filepath.Join(c.workTree, path), filepath.Join(c.Root, path)
	git := command{dir: from, index: filepath.Join(filepath.Dir(c.Root), "index")}
	if _, err := git.run(ctx, "read-tree", commit); err != nil {
		return err
	}
	if _, err := git.run(ctx, "checkout-index", "--all", "--prefix="+to+string(filepath.Separator)); err != nil {
		return err
	}
	entries, err := git.list(ctx, "ls-files", "--stage")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		rest, isSubmodule := strings.CutPrefix(entry, "160000 ")
		pinned, name, _ := strings.Cut(rest, " 0\t")
		if !isSubmodule || !exists(filepath.Join(from, name, ".git")) {
			continue
		}
		if err := c.extract(ctx, filepath.Join(path, name), pinned); err != nil {
			return fmt.Errorf("submodule %s: %w; fetch its commit %.10s, which a shallow clone needs", name, err, pinned)
		}
	}
	return linkIgnored(ctx, from, to, c.filter)
}
