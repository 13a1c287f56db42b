package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

func newValidateCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate [NAME...]",
		Short: "Check the manifest and render every environment, without a cluster",
		Long: `Check the manifest, and render its releases as it stands and in every environment,
or in the one of -e. No cluster is asked, and a secret that cannot be read gets a
placeholder. What that leaves out is reported.`,
		Example: a.examples("validate", "validate -e prod"),
	}
	source, offline := newManifestFlags(a, cmd.Flags()), a.newOffline(cmd.Flags())
	source.registerSelector(cmd.Flags())
	offline.Lenient = true

	cmd.RunE = func(_ *cobra.Command, names []string) (err error) {
		if offline.Charts, err = source.charts(); err != nil {
			return err
		}
		source.settings.OnLeftOut = func(what string) { a.reportLeftOut("the manifest", []string{what}) }
		return source.eachEnvironment(func(label string, m *manifest.Manifest) error {
			releases, err := selectEnabled(m, names, source.selector)
			errs := []error{err}
			for i := range releases {
				if releases[i].State == manifest.Present {
					rendered, err := offline.Render(&releases[i])
					a.reportLeftOut(label+", "+releases[i].ID().String(), rendered.LeftOut)
					errs = append(errs, err)
				}
			}
			if err := errors.Join(errs...); err != nil {
				return err
			}
			return a.stdout().Line(report.Added.Of("✓ "), report.Plain.Of(label+": "+report.Count(len(releases), "release")))
		})
	}
	return cmd
}

// selectEnabled chooses among all releases, and then drops those that this
// environment disables: another may enable them.
func selectEnabled(m *manifest.Manifest, names []string, selector string) ([]manifest.Release, error) {
	all := manifest.Manifest{Releases: slices.Concat(m.Releases, m.Disabled)}
	releases, err := all.Select(names, selector)
	return slices.DeleteFunc(releases, func(r manifest.Release) bool { return !r.Enabled }), err
}

// eachEnvironment visits the manifest in the environment of -e, or else as it
// stands and in every environment. It reports each fault once.
func (f *manifestFlags) eachEnvironment(visit func(label string, m *manifest.Manifest) error) error {
	environments := []string{f.settings.Environment}
	if f.settings.Environment == "" {
		settings := f.settings
		settings.NamesOnly = true
		m, err := f.parse(settings)
		if err != nil {
			_, all := f.parse(f.settings)
			return cmp.Or(all, err)
		}
		environments = append(environments, slices.Sorted(maps.Keys(m.Environments))...)
	}
	var errs []error
	seen := map[string]bool{}
	for _, environment := range environments {
		settings, label := f.settings, f.paths()[0]
		settings.Environment = environment
		if environment != "" {
			label = "environment " + environment
		}
		m, err := f.parse(settings)
		if err == nil {
			err = visit(label, m)
		}
		if err == nil || seen[err.Error()] {
			continue
		}
		seen[err.Error()] = true
		if environment != "" {
			err = fmt.Errorf("in %s: %w", label, err)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
