package main

import (
	"errors"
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
	source, offline := newManifestFlags(a, cmd), a.newOffline(cmd.Flags())
	source.registerSelector(cmd.Flags())
	offline.Lenient = true
	cmd.ValidArgsFunction = candidates(source.listedReleases).complete

	cmd.RunE = func(_ *cobra.Command, names []string) (err error) {
		if offline.Charts, err = source.charts(); err != nil {
			return err
		}
		source.settings.OnLeftOut = func(what string) { a.reportLeftOut("the manifest", []string{what}) }
		return source.eachEnvironment(func(label string, m *manifest.Manifest) error {
			releases, err := selectEnabled(m, names, source.selector.value)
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
	releases, err := m.WithDisabled().Select(names, selector)
	return slices.DeleteFunc(releases, func(r manifest.Release) bool { return !r.Enabled }), err
}
