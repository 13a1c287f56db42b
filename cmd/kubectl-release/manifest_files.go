package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/engine/planfile"
	"github.com/kubectlrelease/kubectl-release/internal/helmfile"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// yamlName matches the names of YAML files that are not hidden, as .sops.yaml is.
var yamlName = regexp.MustCompile(`(?i)^[^.].*\.ya?ml(\.gotmpl)?$`)

// named returns the files and folders of -f, or else the default.
func (f *manifestFlags) named() []string {
	if len(f.files) == 0 {
		return []string{cmp.Or(usualIn("."), defaultManifest)}
	}
	return f.files
}

// usualIn returns a folder's release.yaml, or else its helmfile, or "".
func usualIn(dir string) string {
	own := filepath.Join(dir, defaultManifest)
	if _, err := os.Stat(own); err == nil {
		return own
	}
	if named := os.Getenv("HELMFILE_FILE_PATH"); named != "" && dir == "." && filepath.Clean(named) != "." {
		return named
	}
	return helmfile.Default(dir)
}

// paths returns the manifest's files.
func (f *manifestFlags) paths() []string {
	var paths []string
	for i, path := range f.named() {
		if slices.Index(f.named(), path) == i { // To complete, cobra parses the flags twice.
			paths = append(paths, filesOf(path)...)
		}
	}
	return paths
}

// filesOf returns those that a path stands for. For a folder that is its usual file, or without
// one all of its YAML files.
func filesOf(path string) (found []string) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return []string{path}
	}
	if usual := usualIn(path); usual != "" {
		return filesOf(usual)
	}
	for _, entry := range entries {
		if !entry.IsDir() && yamlName.MatchString(entry.Name()) {
			found = append(found, filepath.Join(path, entry.Name()))
		}
	}
	if found == nil {
		return []string{filepath.Join(path, defaultManifest)}
	}
	return found
}

// isHelmfile reports whether any of the files is one. A release.yaml never is.
func (f *manifestFlags) isHelmfile() bool {
	return slices.ContainsFunc(f.paths(), func(path string) bool {
		source, err := f.read(path)
		return err == nil && filepath.Base(path) != defaultManifest && helmfile.Is(path, source.Content)
	})
}

// dir is the first file's folder, where the lock file is.
func (f *manifestFlags) dir() string { return filepath.Dir(f.paths()[0]) }

func (f *manifestFlags) present() bool {
	return f.asked() || usualIn(".") != "" && !f.passedOver
}

// asked reports whether the command line shows that a manifest is meant.
func (f *manifestFlags) asked() bool {
	return len(f.files) > 0 || f.settings.Environment != "" || f.forHelmfile.checkUnused() != nil
}

// label names the manifest by its first file, and a folder of helmfiles as a whole.
func (f *manifestFlags) label() string {
	if filepath.Base(f.dir()) == "helmfile.d" {
		return f.dir()
	}
	return f.paths()[0]
}

// title names the manifest and its environment, if there are any.
func (f *manifestFlags) title() (words []string) {
	if f.present() {
		words = append(words, f.label())
	}
	if f.settings.Environment != "" {
		words = append(words, f.settings.Environment)
	}
	return words
}

func (f *manifestFlags) read(path string) (source manifest.Source, err error) {
	if path == "-" {
		if f.piped == nil {
			f.piped, err = yamlfile.ReadAll("stdin", f.in)
		}
		return manifest.Source{Name: "stdin", Content: f.piped}, err
	}
	content, err := yamlfile.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return source, fmt.Errorf("there is no %s; write one with %s init, or name another with -f", path, f.name())
	}
	if planfile.Is(content) {
		return source, fmt.Errorf("%s is a saved plan, not a manifest; use apply --plan %[1]s", path)
	}
	return manifest.Source{Name: path, Content: content}, err
}
