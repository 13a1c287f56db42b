package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

func newStatusCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "status [NAME...]",
		SuggestFor: []string{"list", "ls"},
		Short:      "Show the revision and state of releases",
		Long: `Show the revision, state, chart and age of the manifest's releases. Without a
manifest, show those of the namespace.`,
		Example: a.examples("status", "status --all-namespaces -o json"),
	}
	flags := cmd.Flags()
	source, output := newManifestFlags(a, cmd), newChoiceFlag("text", "json", "yaml")
	source.registerSelector(flags)
	flags.VarP(&output, "output", "o", "Print in this format")
	everywhere := flags.BoolP("all-namespaces", "A", false, "Show all releases of the cluster")
	cmd.ValidArgsFunction = candidates(source.knownReleases).complete

	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		e, ids, err := a.releasesToShow(cmd.Context(), source, names, *everywhere)
		if err != nil {
			return err
		}
		revisions, err := e.Status(cmd.Context(), ids)
		if err != nil {
			return err
		}
		if output.value != "text" {
			return a.printData(output.value, revisions)
		}
		return a.stdout().Table(report.StatusTable(revisions, time.Now()))
	}
	return cmd
}

func (a *app) releasesToShow(ctx context.Context, source *manifestFlags, names []string, everywhere bool) (*engine.Engine, []release.ID, error) {
	if source.selector.value != "" && (everywhere || !source.present()) || everywhere && len(names) > 0 {
		return nil, nil, errors.New("-l chooses among a manifest's releases, and --all-namespaces takes neither it nor names")
	}
	var releases []manifest.Release
	var err error
	listed := len(names) > 0 || source.present() && !everywhere
	if len(names) > 0 && source.selector.value == "" || !listed {
		releases, err = source.find(names...)
	} else {
		releases, err = source.selected(names)
	}
	if err != nil {
		return nil, nil, err
	}
	e, err := a.connectToRead()
	if err != nil {
		return nil, nil, err
	}
	if !listed {
		ids, err := e.Installed(ctx, a.kube.namespaceOrAll(everywhere))
		return e, ids, err
	}
	ids := make([]release.ID, len(releases))
	for i := range releases {
		ids[i] = releases[i].ID()
	}
	return e, ids, nil
}
