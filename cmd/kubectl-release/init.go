package main

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/scaffold"
	"github.com/kubectlrelease/kubectl-release/internal/source"
)

func newInitCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a first release.yaml",
		Long: `Write a first release.yaml, with a release for each chart in the folder or its
charts folder. To start from releases that are already installed, use export.`,
		Example: a.examples("init"),
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := "."
			if len(args) > 0 {
				dir = args[0]
			}
			content, err := scaffold.Starter(dir)
			if err == nil {
				err = scaffold.WriteNew(dir, map[string][]byte{source.DefaultFile: content})
			}
			if err == nil {
				a.inform("Wrote %s. Edit it, then run %s plan.", filepath.Join(dir, source.DefaultFile), a.name())
			}
			return err
		},
	}
}
