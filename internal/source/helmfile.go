package source

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/helmfile"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

// State overrides a helmfile's state values, in the order of its fields.
type State struct{ Files, SetString, Set []string }

func (s Source) checkNothingForHelmfile() error {
	switch {
	case len(s.State.Files)+len(s.State.Set)+len(s.State.SetString) > 0:
		return errors.New("state values are a helmfile's; for a manifest, use --var and --var-file")
	case s.Prepare:
		return errors.New("--prepare is for a helmfile; a manifest has no prepare hooks")
	default:
		return nil
	}
}

// loadHelmfile reads the files as helmfiles. Of the mode, only OnLeftOut applies.
func (s Source) loadHelmfile(mode Mode) (*helmfile.Helmfile, error) {
	if len(s.Vars)+len(s.VarFiles) > 0 {
		return &helmfile.Helmfile{}, errors.New("a helmfile has no variables; use --state-values-set and --state-values-file")
	}
	settings := helmfile.Settings{
		Environment: s.Environment, Namespace: s.Namespace, Context: s.Context, DefaultNamespace: s.DefaultNamespace,
		StateFiles: s.State.Files, StateSet: s.State.Set, StateSetString: s.State.SetString,
		NoPrograms: s.NoPrograms, OnSecret: s.Secrets.Add, OnLeftOut: mode.OnLeftOut, CurrentContext: s.CurrentContext(),
		Files: s.Reader, Earlier: s.Outputs,
	}
	if s.Selector != "" {
		settings.Selectors = append(slices.Clip(s.EarlierSelectors), s.Selector)
	}
	if slices.Contains(s.paths(), "-") {
		settings.Stdin, _ = s.Stdin() // Read has reported its error.
	}
	h, err := helmfile.Load(s.helmfiles(), settings)
	if err != nil {
		return h, &helmfileError{s.Secrets.Error(err), h.Environments}
	}
	return h, nil
}

func (s Source) readHelmfile(mode Mode) (*manifest.Manifest, error) {
	h, err := s.loadHelmfile(mode)
	if err != nil {
		return nil, err
	}
	imports := make([]manifest.Import, len(h.Releases))
	for i, r := range h.Releases {
		imports[i] = manifest.Import{Spec: r.Spec, Enabled: r.Enabled, Selected: r.Selected, Requires: r.Requires, Pin: r.Pin}
	}
	m := manifest.Of(imports, h.Environments)
	m.Environment, m.Context = h.Environment, h.Context
	for _, warning := range h.Warnings {
		m.Warnings = append(m.Warnings, s.Secrets.Message(warning))
	}
	return m, nil
}

// helmfiles is paths with each folder left whole, since helmfile has its own rule for which files count.
func (s Source) helmfiles() (paths []string) {
	for _, path := range s.Named() {
		paths = append(paths, cmp.Or(helmfile.Default(path), path))
	}
	return paths
}

// A helmfileError knows the environments that were found before it, of which another may be sound.
type helmfileError struct {
	error
	environments []string
}
