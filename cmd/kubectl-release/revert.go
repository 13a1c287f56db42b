package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
)

type revertOptions struct {
	*session
	to int
}

func newRevertCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "revert NAME",
		Aliases: []string{"rollback"},
		Short:   "Bring back an earlier revision of a release",
		Long: `Plan the rollback of a release, and apply it once approved.

No manifest is needed. If there is one, it gives the release's context, namespace
and options.`,
		Example: a.examples(
			"# Go back to the last earlier revision that succeeded", "revert web",
			"# Print what going back to revision 3 would change", "revert shop/web --to 3 --dry-run",
		),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 2 && strings.Trim(args[1], "0123456789") == "" {
				return fmt.Errorf("give the revision with --to, as in %s %s --to %s", cmd.CommandPath(), args[0], args[1])
			}
			return oneRelease(cmd, args)
		},
	}
	o := &revertOptions{session: newSession(a, cmd)}
	o.registerDryRun(cmd.Flags())
	o.waiting.register(cmd.Flags())
	cmd.Flags().IntVar(&o.to, "to", 0, "The revision to bring back (default: the last earlier one that succeeded)")
	cmd.ValidArgsFunction = candidates(o.manifest.knownReleases).first().complete
	completeFlag(cmd, "to", o.manifest.revisions)
	cmd.RunE = o.run
	return cmd
}

func (o *revertOptions) run(cmd *cobra.Command, names []string) error {
	if cmd.Flags().Changed("to") && o.to < 1 {
		return errors.New("--to needs a revision, 1 or more")
	}
	return o.start(cmd.Context(), func(_ context.Context, request *planner.Request) (string, error) {
		releases, err := o.manifest.find(names...)
		if err == nil {
			request.Goals = []planner.Goal{{Spec: releases[0].Spec(), Intent: planner.Revert, RevertTo: o.to}}
		}
		return o.manifest.describe(request), err
	})
}

func oneRelease(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New("name one release, as in " + cmd.CommandPath() + " web")
	}
	return nil
}
