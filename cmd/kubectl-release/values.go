package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

type valuesOptions struct {
	*manifestFlags
	output   choiceFlag
	revision int
	unused   bool
}

func newValuesCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "values NAME",
		Short: "Print a release's merged values, and where each comes from",
		Long: `Print the values that the manifest passes to a release's chart, and where each
comes from. The cluster is asked only if some come from there.

With --revision, print those of a stored revision. Without a manifest, print those
of the deployed one.

With --unused, print only those that have no effect: the chart renders the same if
one is changed, emptied or left out, while the others stay as they are.`,
		Example: a.examples("values web", "values web -e prod -o json", "values web --revision 3", "values web --unused"),
		Args:    oneRelease,
	}
	o := &valuesOptions{manifestFlags: newManifestFlags(a, cmd), output: newChoiceFlag("text", "json")}
	o.registerValues(cmd.Flags())
	cmd.Flags().VarP(&o.output, "output", "o", "Print in this format")
	cmd.Flags().IntVar(&o.revision, "revision", 0, "Print the values of this stored revision")
	cmd.Flags().BoolVar(&o.unused, "unused", false, "Print only the values that have no effect on the wanted chart")
	cmd.ValidArgsFunction = candidates(o.knownReleases).first().complete
	completeFlag(cmd, "revision", o.revisions)
	cmd.RunE = o.run
	return cmd
}

func (o *valuesOptions) run(cmd *cobra.Command, names []string) error {
	if o.unused {
		return o.runUnused(cmd, names)
	}
	read := o.wanted
	if cmd.Flags().Changed("revision") && o.revision < 1 {
		return errors.New("--revision needs a revision, 1 or more")
	} else if o.revision > 0 || !o.source().Present() {
		read = o.stored
	}
	fields, err := read(cmd.Context(), names)
	if err != nil {
		return err
	}
	if o.output.value == "json" {
		return o.printData("json", fields)
	}
	return o.stdout().Document(report.ValueListing(fields))
}

func (o *valuesOptions) stored(ctx context.Context, names []string) ([]plan.Field, error) {
	if o.given.OverridesValues() || o.given.Latest {
		return nil, errors.New("a stored revision has the values that it has; leave out --values, --set and --latest")
	}
	releases, err := o.find(names...)
	if err != nil {
		return nil, err
	}
	e, err := o.connectToRead(o.cluster())
	if err != nil {
		return nil, err
	}
	snapshot, err := e.Snapshot(ctx, releases[0].Spec(), o.revision)
	if err != nil {
		return nil, err
	}
	return snapshot.ValueListing(&o.secrets, false), nil
}

func (o *valuesOptions) runUnused(cmd *cobra.Command, names []string) error {
	if cmd.Flags().Changed("revision") || !o.source().Present() {
		return errors.New("--unused needs a manifest and no --revision, since a stored chart lacks its subcharts")
	}
	unused, err := readWanted(cmd.Context(), o, names, render.Offline.Unused)
	if err != nil {
		return err
	}
	if o.output.value == "json" {
		return o.printData("json", unused)
	}
	return o.stdout().Document(report.UnusedValues(unused))
}

func (o *valuesOptions) wanted(ctx context.Context, names []string) ([]plan.Field, error) {
	return readWanted(ctx, o, names, render.Offline.Values)
}

func readWanted[T any](
	ctx context.Context, o *valuesOptions, names []string,
	read func(render.Offline, context.Context, release.Spec, func() (*target.Cluster, error)) (T, error),
) (none T, _ error) {
	offline := &render.Offline{Secrets: &o.secrets, KubeVersion: render.DefaultKubeVersion}
	releases, err := o.forRendering(ctx, offline, names)
	if err != nil && o.loaded.Lacks(names[0]) {
		return none, fmt.Errorf("%w\nFor the values of an installed release, add --revision; %s history %s lists them",
			err, o.name(), names[0])
	}
	if err != nil {
		return none, err
	}
	if releases[0].State == manifest.Absent {
		return none, fmt.Errorf("%s has state: absent, and so no values", releases[0].ID())
	}
	return read(*offline, ctx, releases[0].Spec(), func() (*target.Cluster, error) {
		e, err := o.connectToRead(o.cluster())
		if err != nil {
			return nil, err
		}
		return e.Cluster(), nil
	})
}
