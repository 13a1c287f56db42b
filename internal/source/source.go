// Package source finds the manifest or helmfile that a command means, reads it, and chooses among its releases.
package source

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/helmfile"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// The default name of a manifest, and the name of the lock file beside it.
const (
	DefaultFile = "release.yaml"
	LockFile    = "release.lock"
)

// A Source says which files to read, and which of their releases to take. No method changes it,
// so a copy with another environment or other files is a source of its own.
type Source struct {
	// Files are files, folders, or - for standard input. Without any, the usual one is meant.
	Files       []string
	Environment string
	// Vars and VarFiles are for a manifest, and State is for a helmfile.
	Vars, VarFiles []string
	State          State
	// Prepare says that a helmfile's prepare hooks are asked for.
	Prepare bool
	// NoPrograms keeps a helmfile from running anything as it is read.
	NoPrograms bool
	// Latest moves to the newest chart version within each range.
	Latest bool
	// Reader, if set, reads the files that may give a release its version.
	Reader yamlfile.Reader
	// Outputs, if set, holds what the programs of a helmfile printed at earlier readings.
	Outputs helmfile.Outputs

	Choice
	Host
}

// A Host is what a source takes from the program that reads it.
type Host struct {
	// Command is the program's name, for advice.
	Command string
	// Stdin returns the same content at each call.
	Stdin func() ([]byte, error)
	// Warn may be told the same at each reading.
	Warn    func(warning string)
	Secrets *mask.Set

	// Namespace and Context are those that the user named, if any.
	Namespace, Context string
	// CurrentContext returns that of the kubeconfig.
	CurrentContext func() string
	// DefaultNamespace returns the namespace of releases that name none, given the files' context.
	DefaultNamespace func(context string) string
	// CheckContext reports a context of the files that goes against the user's.
	CheckContext func(context string) error
}

// A Mode says what a reading may do without. The fields are those of manifest.Settings.
type Mode struct {
	NamesOnly, Isolate, Comparing bool
	OnLeftOut                     func(what string)
}

// Read returns what the files say. Unlike Load, it tells of no warnings of theirs, and ignores their context.
func (s Source) Read(mode Mode) (*manifest.Manifest, error) {
	var files []manifest.Source
	for _, path := range s.paths() {
		file, err := s.readFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	if s.IsHelmfile() {
		return s.readHelmfile(mode)
	}
	if err := s.checkNothingForHelmfile(); err != nil {
		return nil, err
	}
	if dropped := s.EarlierSelectors; len(dropped) > 0 {
		s.Warn(fmt.Sprintf("only the last -l counts, so %s is ignored; for releases that match all, write -l a=1,b=2, "+
			"and for either of two values -l 'a in (1,2)'", strings.Join(dropped, " and ")))
	}
	return manifest.Parse(files, manifest.Settings{
		Environment: s.Environment, Vars: s.Vars, VarFiles: s.VarFiles, DefaultNamespace: s.DefaultNamespace,
		NamesOnly: mode.NamesOnly, Isolate: mode.Isolate, Comparing: mode.Comparing, OnLeftOut: mode.OnLeftOut,
		Files: s.Reader,
	})
}

// Load reads the files for a command that acts on their releases. Beside an error it returns an empty listing.
func (s Source) Load(mode Mode) (Listing, error) {
	m, err := s.Read(mode)
	if err != nil {
		return s.Empty(), err
	}
	for _, warning := range m.Warnings {
		s.Warn(warning)
	}
	if err := s.CheckContext(m.Context); err != nil {
		return s.Empty(), err
	}
	return Listing{Manifest: m, Label: s.Label(), source: s}, nil
}

// LoadIfPresent is Load for the commands that need no manifest. A helmfile often cannot be read without
// its environment's variables, and one that merely lies here does not stand in their way. A release.yaml
// does, since it may name another cluster than the current one.
func (s Source) LoadIfPresent() (Listing, error) {
	if !s.Present() {
		return s.Empty(), nil
	}
	l, err := s.Load(Mode{NamesOnly: true})
	if err != nil && !s.Asked() && s.IsHelmfile() {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		s.Warn("going on without " + s.Label() + ": " + cause)
		return l, nil
	}
	return l, err
}

// LoadToShow is Load for a plan that is not to be applied. If a fault lies with some of the chosen
// releases, it is theirs alone, so that the plan can show the others.
func (s Source) LoadToShow(names []string) (Listing, error) {
	l, fault := s.Load(Mode{})
	if fault == nil || s.IsHelmfile() { // The faults of its releases wait for their plans anyway.
		return l, fault
	}
	if isolated, err := s.Load(Mode{Isolate: true}); err == nil {
		chosen, _ := isolated.Choose(names) // The first fault is the one to report.
		if slices.ContainsFunc(manifest.Specs(chosen), func(spec release.Spec) bool { return spec.Fault != nil }) {
			return isolated, nil
		}
	}
	return l, fault
}

// LockPath is where the lock file is, if there is one.
func (s Source) LockPath() string { return filepath.Join(s.Dir(), LockFile) }

// Charts returns a loader that obeys the lock file.
func (s Source) Charts() (loader *charts.Loader, err error) {
	loader = charts.NewLoader()
	loader.Latest = s.Latest
	loader.Lock, err = charts.ReadLock(s.LockPath())
	if loader.Lock != nil && s.Latest {
		err = errors.New(LockFile + " decides the versions; move them with " + s.Command + " lock --latest")
	}
	return loader, err
}
