package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

const defaultManifest = "release.yaml"

// manifestFlags say which manifest to read, and which of its releases to take.
type manifestFlags struct {
	app      *app
	files    []string
	selector string
	// piped is the manifest from standard input, which can be read only once.
	piped *manifest.Manifest
}

func (f *manifestFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&f.files, "filename", "f", nil, "The manifest, a folder that holds "+defaultManifest+`, or - for standard input (default "`+defaultManifest+`")`)
}

func (f *manifestFlags) registerSelector(flags *pflag.FlagSet) {
	flags.StringVarP(&f.selector, "selector", "l", "", "Take the releases whose labels match, as in tier=front")
}

func (f *manifestFlags) path() string {
	if len(f.files) == 0 {
		return defaultManifest
	}
	if info, err := os.Stat(f.files[0]); err == nil && info.IsDir() {
		return filepath.Join(f.files[0], defaultManifest)
	}
	return f.files[0]
}

// load reads the manifest and switches to its context.
func (f *manifestFlags) load(skipFiles bool) (m *manifest.Manifest, err error) {
	if len(f.files) > 1 {
		return nil, errors.New("this version reads one manifest; give -f once")
	}
	kube := f.app.kube
	settings := manifest.Settings{SkipFiles: skipFiles, DefaultNamespace: func(context string) string {
		_ = kube.useContext(context) // Reported below, after the manifest's own faults.
		return kube.namespace()
	}}
	switch path := f.path(); {
	case f.piped != nil:
		return f.piped, nil
	case path == "-":
		m, err = manifest.Parse("stdin", f.app.in, settings)
		f.piped = m
	default:
		m, err = parseFile(path, settings)
	}
	if err != nil {
		return nil, err
	}
	return m, kube.useContext(m.Context)
}

func parseFile(path string, settings manifest.Settings) (*manifest.Manifest, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s; write one, or name another with -f", path)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return manifest.Parse(path, file, settings)
}

// loadIfPresent serves the commands that need no manifest. One that is there
// still says where its releases live, and how to treat them.
func (f *manifestFlags) loadIfPresent() (*manifest.Manifest, error) {
	if _, err := os.Stat(defaultManifest); err != nil && len(f.files) == 0 {
		return &manifest.Manifest{}, nil
	}
	return f.load(true)
}

// findOrAssume returns a release of the manifest, or else one with default
// options. With -n, only a release in that namespace is meant.
func (f *manifestFlags) findOrAssume(m *manifest.Manifest, name string) (manifest.Release, error) {
	if namespace := *f.app.kube.Namespace; namespace != "" && !strings.Contains(name, "/") {
		name = namespace + "/" + name
	}
	found, err := m.Find(name)
	switch {
	case err == nil:
		return *found, nil
	case errors.Is(err, manifest.ErrNoSuchRelease):
		return manifest.Assume(name, f.app.kube.namespace())
	default:
		return manifest.Release{}, err
	}
}
