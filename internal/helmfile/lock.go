package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/Masterminds/semver/v3"
	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A lock is what helmfile deps has written. It may be nil.
type lock struct {
	path         string
	Dependencies []struct{ Name, Version string }
}

func readLock(s *state) (*lock, error) {
	name := stateName.ReplaceAllString(filepath.Base(s.file), "") + ".lock"
	locked := &lock{path: yamlfile.FromDir(s.dir, cmp.Or(s.LockFilePath, name))}
	content, err := yamlfile.ReadFile(locked.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && yaml.Unmarshal(content, locked) != nil {
		err = yamlfile.Position{File: locked.path}.Errorf("it is damaged; restore it, or write it anew with helmfile deps")
	}
	return locked, err
}

// version returns the locked version of a chart that lies within a range.
func (l *lock) version(chart, wanted string) (string, error) {
	if l == nil {
		return wanted, nil
	}
	within, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	for _, dependency := range l.Dependencies {
		version, invalid := semver.NewVersion(dependency.Version)
		fits := dependency.Version == wanted || err == nil && invalid == nil && within.Check(version)
		if dependency.Name == chart && fits {
			return dependency.Version, nil
		}
	}
	return "", fmt.Errorf("%s has no entry for %s %s; run helmfile deps", l.path, chart, cmp.Or(wanted, "(any version)"))
}
