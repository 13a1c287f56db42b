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
	"github.com/kubectlrelease/kubectl-release/internal/source"
)

type exportOptions struct {
	*app
	everywhere bool
	dir        string
}

func newExportCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [NAME...]",
		Short: "Write a manifest for releases that are installed",
		Long: `Write a manifest for releases that are installed, by default those of the
namespace. Each chart is looked for in the repositories that Helm knows. Secrets
become references to environment variables: once those are set, the manifest
plans as no change.`,
		Example: a.examples(
			"# Print a manifest of one release", "export web",
			"# Write a manifest and values files of all releases", "export -A --dir deploy",
		),
	}
	o := &exportOptions{app: a}
	flags := cmd.Flags()
	flags.BoolVarP(&o.everywhere, "all-namespaces", "A", false, "Export all releases of the cluster")
	flags.StringVar(&o.dir, "dir", "", "Write release.yaml and values files to this folder, instead of printing")
	cmd.ValidArgsFunction = candidates(a.installedReleases).complete
	cmd.RunE = runs(o.run)
	return cmd
}

func (o *exportOptions) run(ctx context.Context, names []string) error {
	releases, err := o.releases(ctx, names)
	if err != nil {
		return err
	}
	export, err := scaffold.NewExport(o.kube.contextName(), releases, charts.NewLoader().Locate, o.dir != "")
	if err != nil {
		return err
	}
	if o.dir == "" {
		_, err = o.out.Write(export.Manifest)
	} else {
		export.Files[source.DefaultFile] = export.Manifest
		err = scaffold.WriteNew(o.dir, export.Files)
	}
	if err != nil {
		return err
	}
	for _, gap := range export.Gaps {
		o.warn("%s", gap)
	}
	o.inform("Secrets were told by their keys and by where they land. Read the values before you commit them.")
	if o.dir != "" {
		o.inform("Wrote %s.", filepath.Join(o.dir, source.DefaultFile))
	}
	return nil
}

func (o *exportOptions) releases(ctx context.Context, names []string) ([]*engine.LiveRelease, error) {
	if o.everywhere && len(names) > 0 {
		return nil, errors.New("--all-namespaces takes no names; write one in another namespace as namespace/name")
	}
	e, err := o.connectToRead(o.kube)
	if err != nil {
		return nil, err
	}
	var ids []release.ID
	if len(names) == 0 {
		if ids, err = e.Installed(ctx, o.kube.namespaceOrAll(o.everywhere)); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		named, err := manifest.Assume(name, o.kube.namespace())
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
