package source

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
)

// yamlName matches the names of YAML files that are not hidden, as .sops.yaml is.
var yamlName = regexp.MustCompile(`(?i)^[^.].*\.ya?ml(\.gotmpl)?$`)

// Named returns the files and folders of -f, each once, or else the default.
func (s Source) Named() []string {
	if len(s.Files) == 0 {
		return []string{cmp.Or(usualIn("."), DefaultFile)}
	}
	var named []string
	for _, path := range s.Files {
		if !slices.Contains(named, path) { // For shell completion, cobra parses the flags twice.
			named = append(named, path)
		}
	}
	return named
}

// usualIn returns a folder's release.yaml, or else its helmfile, or "".
func usualIn(dir string) string {
	own := filepath.Join(dir, DefaultFile)
	if _, err := os.Stat(own); err == nil {
		return own
	}
	if named := os.Getenv("HELMFILE_FILE_PATH"); named != "" && dir == "." && filepath.Clean(named) != "." {
		return named
	}
	return helmfile.Default(dir)
}

// paths returns the manifest's files.
func (s Source) paths() []string {
	var paths []string
	for _, path := range s.Named() {
		paths = append(paths, filesOf(path)...)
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
		return []string{filepath.Join(path, DefaultFile)}
	}
	return found
}

// IsHelmfile reports whether any of the files is one. A release.yaml never is.
func (s Source) IsHelmfile() bool {
	return slices.ContainsFunc(s.paths(), func(path string) bool {
		file, err := s.readFile(path)
		return err == nil && filepath.Base(path) != DefaultFile && helmfile.Is(path, file.Content)
	})
}

// Dir is the first file's folder, where the lock file is.
func (s Source) Dir() string { return filepath.Dir(s.paths()[0]) }

// Present reports whether there is a manifest, or should be.
func (s Source) Present() bool {
	return s.Asked() || usualIn(".") != ""
}

// Asked reports whether the command line shows that a manifest is meant.
func (s Source) Asked() bool {
	return len(s.Files) > 0 || s.Environment != "" || s.checkNothingForHelmfile() != nil
}

// Label names the manifest by its first file, and a folder of helmfiles as a whole.
func (s Source) Label() string {
	if filepath.Base(s.Dir()) == "helmfile.d" {
		return s.Dir()
	}
	return s.paths()[0]
}

func (s Source) readFile(path string) (manifest.Source, error) {
	if path == "-" {
		content, err := s.Stdin()
		return manifest.Source{Name: "stdin", Content: content}, err
	}
	content, err := s.Reader.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return manifest.Source{}, fmt.Errorf("there is no %s; write one with %s init, or name another with -f",
			path, s.Command)
	}
	if planfile.Is(content) {
		return manifest.Source{}, fmt.Errorf("%s is a saved plan, not a manifest; use apply --plan %[1]s", path)
	}
	return manifest.Source{Name: path, Content: content}, err
}
