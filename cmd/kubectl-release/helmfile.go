package main

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/engine/apply"
	"github.com/kubectlrelease/kubectl-release/internal/helmfile"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// helmfileFlags are those that only a helmfile takes.
type helmfileFlags struct {
	settings helmfile.Settings
	// prepare asks for the prepare hooks to run before anything is rendered.
	prepare bool
}

func (h *helmfileFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&h.settings.StateSet, "state-values-set", nil, "Set a helmfile's state values; repeatable")
	flags.StringArrayVar(&h.settings.StateSetString, "state-values-set-string", nil, "Set a helmfile's state values as strings")
	flags.StringArrayVar(&h.settings.StateFiles, "state-values-file", nil, "Read a helmfile's state values from a YAML file")
}

func (h *helmfileFlags) checkUnused() error {
	switch s := h.settings; {
	case len(s.StateSet)+len(s.StateSetString)+len(s.StateFiles) > 0:
		return errors.New("state values are a helmfile's; for a manifest, use --var and --var-file")
	case h.prepare:
		return errors.New("--prepare is for a helmfile; a manifest has no prepare hooks")
	default:
		return nil
	}
}

// parseHelmfile reads the files as helmfiles, with as many of a manifest's settings as they have.
func (f *manifestFlags) parseHelmfile(common manifest.Settings) (*manifest.Manifest, error) {
	if len(common.Vars)+len(common.VarFiles) > 0 {
		return nil, errors.New("a helmfile has no variables; use --state-values-set and --state-values-file")
	}
	s := f.forHelmfile.settings
	s.Environment, s.DefaultNamespace, s.OnLeftOut = common.Environment, common.DefaultNamespace, common.OnLeftOut
	s.Namespace, s.Context = *f.kube.Namespace, *f.kube.Context
	s.CurrentContext = f.kube.currentContext()
	s.Selectors, s.Stdin, s.OnSecret = f.selector.all(), f.piped, f.secrets.Add
	h, err := helmfile.Load(f.paths(), s)
	if err != nil {
		return nil, &helmfileError{f.secrets.Error(err), h.Environments}
	}
	imports := make([]manifest.Import, len(h.Releases))
	for i, r := range h.Releases {
		imports[i] = manifest.Import{Spec: r.Spec, Enabled: r.Enabled, Selected: r.Selected, Requires: r.Requires}
	}
	m := manifest.Of(imports, h.Environments)
	m.Environment, m.Context = h.Environment, h.Context
	for _, warning := range h.Warnings {
		m.Warnings = append(m.Warnings, f.secrets.Message(warning))
	}
	return m, nil
}

// A helmfileError knows the environments that were found before it, of which another may be sound.
type helmfileError struct {
	error
	environments []string
}

// prepare runs the prepare hooks of the chosen releases, if the user asked for that.
func (f *manifestFlags) prepare(ctx context.Context, names []string) error {
	if !f.forHelmfile.prepare {
		return nil
	}
	m, err := f.load(true)
	if err != nil {
		return err
	}
	releases, err := m.Select(names, f.selector.value)
	if err != nil {
		return err
	}
	if f.includeNeeds {
		releases = m.WithNeeds(releases)
	}
	f.mayWrite.Store(true) // A signal must end the hook too.
	defer f.mayWrite.Store(false)
	return apply.Prepare(ctx, manifest.Specs(releases), f.cluster().contextName(), &f.secrets, func(event plan.Event) {
		_ = f.stderr().Rows(report.Event(event))
	})
}
