package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
)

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
		Args: oneRelease,
	}
	flags := cmd.Flags()
	s := newSession(a, flags)
	s.registerYes(flags)
	s.registerDryRun(flags)
	to := flags.Int("to", 0, "The revision to bring back (default: the last earlier one that succeeded)")

	s.goals = func() ([]engine.Goal, error) {
		if flags.Changed("to") && *to < 1 {
			return nil, errors.New("--to needs a revision, 1 or more")
		}
		m, err := s.manifest.loadIfPresent()
		if err != nil {
			return nil, err
		}
		release, err := s.manifest.findOrAssume(m, flags.Arg(0))
		return []engine.Goal{{Release: release, Revert: true, RevertTo: *to}}, err
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return s.run(cmd.Context()) }
	return cmd
}

func oneRelease(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return errors.New("name one release, as in " + cmd.CommandPath() + " web")
	}
	return nil
}
