package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/report"
)

type historyOptions struct {
	*manifestFlags
	output choiceFlag
}

func newHistoryCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "history NAME",
		Short:   "List the revisions of a release",
		Example: a.examples("history web", "history shop/web -o json"),
		Args:    oneRelease,
	}
	o := &historyOptions{manifestFlags: newManifestFlags(a, cmd), output: newChoiceFlag("text", "json", "yaml")}
	cmd.Flags().VarP(&o.output, "output", "o", "Print in this format")
	cmd.ValidArgsFunction = candidates(o.knownReleases).first().complete
	cmd.RunE = runs(o.run)
	return cmd
}

func (o *historyOptions) run(ctx context.Context, names []string) error {
	releases, err := o.find(names...)
	if err != nil {
		return err
	}
	e, err := o.connectToRead(o.cluster())
	if err != nil {
		return err
	}
	revisions, err := e.History(ctx, releases[0].ID())
	if err != nil {
		return err
	}
	if o.output.value != "text" {
		return o.printData(o.output.value, revisions)
	}
	return o.stdout().Table(report.HistoryTable(revisions, time.Now()))
}
