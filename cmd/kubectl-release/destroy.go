package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

func newDestroyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "destroy (NAME... | --all | -l SELECTOR)",
		SuggestFor: []string{"uninstall", "delete", "remove"},
		Short:      "Uninstall releases",
		Long: `Plan the removal of releases, and apply it once approved. A release goes before
those it needs. Namespaces, and CRDs from a chart's crds folder, stay.`,
		Example: a.examples(
			"# Review the removal of one release", "destroy web",
			"# Remove all of the manifest's releases, with their volumes", "destroy --all --yes --allow data-loss",
		),
	}
	flags := cmd.Flags()
	s := newSession(a, cmd)
	s.manifest.registerSelector(flags)
	s.registerDryRun(flags)
	all := flags.Bool("all", false, "Remove every release of the manifest")
	cmd.ValidArgsFunction = candidates(s.manifest.knownReleases).complete

	s.ask = func(_ context.Context, request *engine.Request) error {
		releases, err := releasesToDestroy(s.manifest, flags.Args(), *all)
		for _, release := range releases {
			release.State = manifest.Absent
			request.Goals = append(request.Goals, engine.Goal{Release: release, Expected: flags.NArg() > 0})
		}
		return err
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return s.start(cmd.Context()) }
	return cmd
}

func releasesToDestroy(flags *manifestFlags, names []string, all bool) ([]manifest.Release, error) {
	if all == (len(names) > 0 || flags.selector.value != "") {
		return nil, errors.New("say what to remove, in one way: by name, with -l, or with --all")
	}
	if all || flags.selector.value != "" {
		return flags.selected(names)
	}
	return flags.find(names...)
}
