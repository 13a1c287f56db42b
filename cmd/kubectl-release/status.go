package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

type statusOptions struct {
	*manifestFlags
	output     choiceFlag
	everywhere bool
}

func newStatusCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "status [NAME...]",
		SuggestFor: []string{"list", "ls"},
		Short:      "Show the revision and state of releases",
		Long: `Show the revision, state, chart and age of the manifest's releases. Without a
manifest, show those of the namespace.`,
		Example: a.examples("status", "status --all-namespaces -o json"),
	}
	o := &statusOptions{manifestFlags: newManifestFlags(a, cmd), output: newChoiceFlag("text", "json", "yaml")}
	flags := cmd.Flags()
	o.registerSelector(flags)
	flags.VarP(&o.output, "output", "o", "Print in this format")
	flags.BoolVarP(&o.everywhere, "all-namespaces", "A", false, "Show all releases of the cluster")
	cmd.ValidArgsFunction = candidates(o.knownReleases).complete
	cmd.RunE = runs(o.run)
	return cmd
}

func (o *statusOptions) run(ctx context.Context, names []string) error {
	e, ids, err := o.releases(ctx, names)
	if err != nil {
		return err
	}
	revisions, err := e.Status(ctx, ids)
	if err != nil {
		return err
	}
	if o.output.value != "text" {
		return o.printData(o.output.value, revisions)
	}
	return o.stdout().Table(report.StatusTable(revisions, time.Now()))
}

func (o *statusOptions) releases(ctx context.Context, names []string) (*engine.Engine, []release.ID, error) {
	if err := o.checkScope(o.everywhere, names); err != nil {
		return nil, nil, err
	}
	choose := o.find
	if o.selector.value != "" {
		choose = o.selected
	}
	releases, err := choose(names...)
	listed := len(names) > 0 || o.loaded.Label != "" && !o.everywhere
	if err == nil && listed && len(names) == 0 {
		releases, err = o.loaded.Selected(nil)
	}
	if err != nil {
		return nil, nil, err
	}
	e, err := o.connectToRead(o.cluster())
	if err != nil {
		return nil, nil, err
	}
	if !listed {
		ids, err := e.Installed(ctx, o.cluster().namespaceOrAll(o.everywhere))
		return e, ids, err
	}
	return e, manifest.IDs(releases), nil
}
