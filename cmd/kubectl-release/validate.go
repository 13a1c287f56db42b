package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

type validateOptions struct {
	*manifestFlags
	offline *render.Offline
}

func newValidateCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate [NAME...]",
		Short: "Check the manifest and render every environment, without a cluster",
		Long: `Check the manifest, and render its releases as it stands and in every environment,
or in the one of -e. No cluster is asked, and a secret that cannot be read gets a
placeholder. What that leaves out is reported.`,
		Example: a.examples("validate", "validate -e prod"),
	}
	o := &validateOptions{newManifestFlags(a, cmd), a.newOffline(cmd.Flags())}
	o.registerSelector(cmd.Flags())
	o.offline.Lenient = true
	cmd.ValidArgsFunction = candidates(o.listedReleases).complete
	cmd.RunE = runs(o.run)
	return cmd
}

func (o *validateOptions) run(_ context.Context, names []string) (err error) {
	if o.offline.Charts, err = o.charts(); err != nil {
		return err
	}
	o.settings.OnLeftOut = func(what string) { o.reportLeftOut("the manifest", []string{what}) }
	// A choice may be of only some environments' own releases. It is wrong if it is of none's.
	var unmatched error
	var matched bool
	err = o.eachEnvironment(func(label string, m *manifest.Manifest) error {
		releases, err := selectEnabled(m, names, o.selector.value)
		if err == nil {
			matched = true
		} else if some, elsewhere := selectHere(m, names, o.selector.value); elsewhere && o.settings.Environment == "" {
			releases, unmatched, err = some, err, nil
			matched = matched || len(some) > 0
		}
		errs := []error{err}
		for _, spec := range manifest.Specs(releases) {
			if !spec.Absent {
				rendered, err := o.offline.Render(spec)
				o.reportLeftOut(label+", "+spec.ID.String(), rendered.LeftOut)
				errs = append(errs, err)
			}
		}
		if err := errors.Join(errs...); err != nil {
			return err
		}
		return o.stdout().Line(report.Added.Of("✓ "), report.Plain.Of(label+": "+report.Count(len(releases), "release")))
	})
	if err == nil && !matched {
		return unmatched
	}
	return err
}

// selectHere chooses what an environment has of a choice, if the rest may be other environments' own.
func selectHere(m *manifest.Manifest, names []string, selector string) (_ []manifest.Release, elsewhere bool) {
	for _, name := range names {
		if _, err := m.WithDisabled().Find(name); err != nil && m.OnlyIn(name) == nil {
			return nil, false
		}
	}
	releases, err := m.Matching(names, selector)
	return releases, err == nil && m.HasMoreElsewhere()
}

// selectEnabled chooses among all releases, and then drops those that this
// environment disables: another may enable them.
func selectEnabled(m *manifest.Manifest, names []string, selector string) ([]manifest.Release, error) {
	releases, err := m.WithDisabled().Select(names, selector)
	return slices.DeleteFunc(releases, func(r manifest.Release) bool { return !r.Enabled }), err
}
