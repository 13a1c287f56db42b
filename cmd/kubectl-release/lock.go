package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/source"
)

type lockOptions struct {
	*manifestFlags
}

func newLockCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lock",
		Short: "Pin the version and digest of every remote chart",
		Long: `Write ` + source.LockFile + ` beside the manifest, with the version and digest of each
remote chart of every environment. From then on that file decides. Charts that it
already pins stay as they are, unless --latest.`,
		Example:           a.examples("lock", "lock --latest"),
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	o := &lockOptions{newManifestFlags(a, cmd)}
	cmd.Flags().BoolVar(&o.given.Latest, "latest", false, "Move to the newest chart version within each range")
	cmd.RunE = runs(o.run)
	return cmd
}

func (o *lockOptions) run(context.Context, []string) (err error) {
	if o.given.Environment != "" {
		return errors.New("one lock file serves every environment; leave out -e")
	}
	mode := source.Mode{OnLeftOut: func(string) {}} // Most variables have no bearing on a chart's version.
	loader := charts.NewLoader()
	loader.Latest = o.given.Latest
	if loader.Lock, err = charts.UpdateLock(o.source().LockPath(), !o.given.Latest); err != nil {
		return err
	}
	offline := render.Offline{Charts: loader, Secrets: &o.secrets}
	if err := o.source().EachEnvironment(mode, func(_ string, m *manifest.Manifest) error {
		return offline.Lock(manifest.Specs(m.Releases))
	}); err != nil {
		return err
	}
	entries, err := loader.Lock.Save()
	if err != nil {
		return err
	}
	rows := [][]string{{"CHART", "RANGE", "VERSION"}}
	for _, entry := range entries {
		rows = append(rows, []string{entry.Chart, entry.Range, entry.Version})
	}
	return o.stdout().Table(rows)
}
