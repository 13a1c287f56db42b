package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/bump"
	"github.com/kubectlrelease/kubectl-release/internal/source"
)

type lockOptions struct {
	*manifestFlags
	request bump.LockRequest
}

func newLockCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lock [NAME...]",
		Short: "Pin the version and digest of every remote chart",
		Long: `Write ` + source.LockFile + ` beside the manifest, with the version and digest of each
remote chart of every environment. From then on that file decides. Charts that it
already pins stay as they are, unless --latest or --deployed. With names, the
charts of other releases stay in any case.

A first lock takes the newest version within each range, and warns if another is
deployed.`,
		Example: a.examples(
			"# Pin the versions that are running", "lock --deployed",
			"# Move one chart to the newest version within its range", "lock web --latest",
		),
	}
	o := &lockOptions{manifestFlags: newManifestFlags(a, cmd)}
	flags := cmd.Flags()
	flags.BoolVar(&o.request.Latest, "latest", false, "Move to the newest chart version within each range")
	flags.BoolVar(&o.request.Deployed, "deployed", false, "Pin the deployed version, where it is within the range")
	cmd.ValidArgsFunction = candidates(o.listedReleases).complete
	cmd.RunE = runs(o.run)
	return cmd
}

func (o *lockOptions) run(ctx context.Context, names []string) error {
	switch {
	case o.given.Environment != "":
		return errors.New("one lock file serves every environment; leave out -e")
	case o.request.Latest && o.request.Deployed:
		return errors.New("--latest and --deployed exclude each other")
	}
	o.request.Names = names
	entries, err := o.workspace().Lock(ctx, o.request)
	if err != nil {
		return err
	}
	rows := [][]string{{"CHART", "RANGE", "VERSION"}}
	for _, entry := range entries {
		rows = append(rows, []string{entry.Chart, entry.Range, entry.Version})
	}
	return o.stdout().Table(rows)
}
