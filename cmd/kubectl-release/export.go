package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/scaffold"
)

func newExportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [NAME...]",
		Short: "Write a manifest for releases that are installed",
		Long: `Write a manifest for releases that are installed, by default those of the
namespace. Each chart is looked for in the repositories that Helm knows. Secrets
become references to environment variables: once those are set, the manifest
plans as no change.`,
		Example: a.examples("# Print a manifest of one release", "export web", "# Write a manifest and values files of all releases", "export -A --dir deploy"),
	}
	everywhere := cmd.Flags().BoolP("all-namespaces", "A", false, "Export all releases of the cluster")
	dir := cmd.Flags().String("dir", "", "Write release.yaml and values files to this folder, instead of printing")
	cmd.ValidArgsFunction = candidates(a.installedReleases).complete

	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		releases, err := a.liveReleases(cmd.Context(), names, *everywhere)
		if err != nil {
			return err
		}
		export, err := scaffold.NewExport(a.kube.contextName(), releases, charts.NewLoader().Locate, *dir != "")
		if err != nil {
			return err
		}
		if *dir == "" {
			_, err = a.out.Write(export.Manifest)
		} else {
			export.Files[defaultManifest] = export.Manifest
			err = scaffold.WriteNew(*dir, export.Files)
		}
		if err != nil {
			return err
		}
		for _, gap := range export.Gaps {
			a.warn("%s", gap)
		}
		a.inform("Secrets were told by their keys and by where they land. Read the values before you commit them.")
		if *dir != "" {
			a.inform("Wrote %s.", filepath.Join(*dir, defaultManifest))
		}
		return nil
	}
	return cmd
}

func (a *app) liveReleases(ctx context.Context, names []string, everywhere bool) ([]*engine.LiveRelease, error) {
	if everywhere && len(names) > 0 {
		return nil, errors.New("--all-namespaces takes no names; write one in another namespace as namespace/name")
	}
	e, err := a.connectToRead()
	if err != nil {
		return nil, err
	}
	var ids []release.ID
	if len(names) == 0 {
		if ids, err = e.Installed(ctx, a.kube.namespaceOrAll(everywhere)); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		named, err := manifest.Assume(name, a.kube.namespaceIn(""))
		if err != nil {
			return nil, err
		}
		ids = append(ids, named.ID())
	}
	var releases []*engine.LiveRelease
	for _, id := range ids {
		switch live, err := e.Live(ctx, id); {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", id, err)
		case live != nil:
			releases = append(releases, live)
		case len(names) > 0:
			return nil, fmt.Errorf("%s is not installed", id)
		}
	}
	if len(releases) == 0 {
		return nil, errors.New("no release is installed there; choose another namespace with -n, or all with -A")
	}
	return releases, nil
}
