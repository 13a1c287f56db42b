package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/source"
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
	if o.offline.Charts, err = o.source().Charts(); err != nil {
		return err
	}
	// Each use and each reading meets it again.
	mode := source.Mode{OnLeftOut: func(what string) { o.warnOnce("the manifest: left out: " + what) }}
	return o.source().EachChoice(mode, names, func(_ *manifest.Manifest, label string, releases []manifest.Release) error {
		var errs []error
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
}
