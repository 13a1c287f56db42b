package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

type outdatedOptions struct {
	*manifestFlags
	output           choiceFlag
	everywhere       bool
	detailedExitCode bool
}

func newOutdatedCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "outdated [NAME...]",
		Short: "Show which charts have newer versions",
		Long: `Show the deployed and the wanted version of each release's chart, the newest of
the same major version, and the newest of all.

Without a manifest, or with -A, show the live releases. Their charts are looked
for in the repositories that Helm knows.`,
		Example: a.examples("outdated", "outdated -A -o json", "outdated -e prod --detailed-exitcode"),
	}
	o := &outdatedOptions{manifestFlags: newManifestFlags(a, cmd), output: newChoiceFlag("text", "json", "yaml")}
	flags := cmd.Flags()
	o.registerSelector(flags)
	flags.VarP(&o.output, "output", "o", "Print in this format")
	flags.BoolVarP(&o.everywhere, "all-namespaces", "A", false, "Show all releases of the cluster")
	flags.BoolVar(&o.detailedExitCode, "detailed-exitcode", false, "Exit with 2 if a chart has a newer version")
	cmd.ValidArgsFunction = candidates(o.knownReleases).complete
	cmd.RunE = runs(o.run)
	return cmd
}

func (o *outdatedOptions) run(ctx context.Context, names []string) error {
	rows, err := o.standings(ctx, names)
	if err != nil {
		return err
	}
	if o.output.value == "text" {
		err = o.stdout().Table(report.OutdatedTable(rows))
	} else {
		err = o.printData(o.output.value, rows)
	}
	for _, row := range rows {
		err = errors.Join(err, faultOf(row.ID, row.Error))
	}
	outdated := slices.ContainsFunc(rows, func(row versions.Standing) bool { return row.Outdated })
	if err != nil || !outdated || !o.detailedExitCode {
		return err
	}
	return &exitError{code: exitChanges}
}

func (o *outdatedOptions) standings(ctx context.Context, names []string) ([]versions.Standing, error) {
	if err := o.checkScope(o.everywhere, names); err != nil {
		return nil, err
	}
	if !o.everywhere && o.source().Present() {
		return o.workspace().Outdated(ctx, names)
	}
	releases, err := o.find(names...)
	if err != nil {
		return nil, err
	}
	if len(names) > 0 {
		return o.workspace().OutdatedLive(ctx, o.loaded.Context, manifest.IDs(releases))
	}
	return o.workspace().OutdatedIn(ctx, o.loaded.Context, o.cluster().namespaceOrAll(o.everywhere))
}
