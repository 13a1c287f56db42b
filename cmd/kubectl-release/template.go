package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

type templateOptions struct {
	*manifestFlags
	offline *render.Offline
}

func newTemplateCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "template [NAME...]",
		Short: "Print the objects of the releases, without a cluster",
		Long: `Print the objects and hooks of the releases, as for a first install. No cluster is
asked, and what that leaves out is reported.

Secrets are masked, which makes them invalid, so that piping the output to a
cluster cannot overwrite a password. --show-secrets prints them.`,
		Example: a.examples("template web", "template -e prod --kube-version 1.33 --show-secrets"),
	}
	o := &templateOptions{newManifestFlags(a, cmd), a.newOffline(cmd.Flags())}
	flags := cmd.Flags()
	o.registerSelector(flags)
	o.registerValues(flags)
	flags.BoolVar(&o.offline.IncludeCRDs, "include-crds", false, "Print the charts' crds folders too")
	cmd.ValidArgsFunction = candidates(o.listedReleases).complete
	cmd.RunE = runs(o.run)
	return cmd
}

func (o *templateOptions) run(ctx context.Context, names []string) error {
	releases, err := o.forRendering(ctx, o.offline, names)
	if err != nil {
		return err
	}
	var text strings.Builder
	var errs []error
	for _, spec := range manifest.Specs(releases) {
		if spec.Absent {
			continue
		}
		rendered, err := o.offline.Render(spec)
		o.reportLeftOut(spec.ID.String(), rendered.LeftOut)
		errs = append(errs, err)
		if rendered.Masked {
			o.warn("%s: secrets are masked, so do not apply this output; --show-secrets prints them", spec.ID)
		}
		text.WriteString(rendered.Text)
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	output := text.String()
	if isTerminal(o.out) {
		output = report.Inert(output)
	}
	_, err = io.WriteString(o.out, output)
	return err
}

// newOffline adds the flags that stand in for a cluster.
func (a *app) newOffline(flags *pflag.FlagSet) *render.Offline {
	offline := &render.Offline{Secrets: &a.secrets}
	flags.StringVar(&offline.KubeVersion, "kube-version", render.DefaultKubeVersion,
		"The version of Kubernetes that charts see")
	flags.StringSliceVar(&offline.APIVersions, "api-versions", nil, "Further API versions that charts see")
	return offline
}

func (a *app) reportLeftOut(subject string, inputs []string) {
	if len(inputs) > 0 {
		a.warn("%s: left out: %s", subject, strings.Join(inputs, "; "))
	}
}
