package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

type valuesOptions struct {
	*manifestFlags
	output choiceFlag
}

func newValuesCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "values NAME",
		Short: "Print a release's merged values, and where each comes from",
		Long: `Print the values that the manifest passes to a release's chart, and where each
comes from. The cluster is asked only if some come from there.`,
		Example: a.examples("values web", "values web -e prod -o json"),
		Args:    oneRelease,
	}
	o := &valuesOptions{manifestFlags: newManifestFlags(a, cmd), output: newChoiceFlag("text", "json")}
	o.registerValues(cmd.Flags())
	cmd.Flags().VarP(&o.output, "output", "o", "Print in this format")
	cmd.ValidArgsFunction = candidates(o.listedReleases).first().complete
	cmd.RunE = runs(o.run)
	return cmd
}

func (o *valuesOptions) run(ctx context.Context, names []string) error {
	offline := &render.Offline{Secrets: &o.secrets, KubeVersion: render.DefaultKubeVersion}
	releases, err := o.forRendering(offline, names)
	if err != nil {
		return err
	}
	if releases[0].State == manifest.Absent {
		return fmt.Errorf("%s has state: absent, and so no values", releases[0].ID())
	}
	fields, err := offline.Values(ctx, releases[0].Spec(), func() (*target.Cluster, error) {
		e, err := o.connectToRead(o.cluster())
		if err != nil {
			return nil, err
		}
		return e.Cluster(), nil
	})
	if err != nil {
		return err
	}
	if o.output.value == "json" {
		return o.printData("json", fields)
	}
	return o.stdout().Document(report.ValueListing(fields))
}
