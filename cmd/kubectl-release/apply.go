package main

import "github.com/spf13/cobra"

func newApplyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply [NAME...]",
		Short: "Plan, and apply what is approved",
		Long: `Plan, and apply what is approved: each release after those it needs, the others
in parallel. An unchanged release gets no new revision.

On a terminal the plan opens for review. A script needs --yes, and then nothing
is written if any chosen release is blocked.`,
		Example: a.examples(
			"# Review, choose and apply", "apply",
			"# Apply the front end from a script", "apply -l tier=front --yes",
			"# Follow the run as one JSON event a line", "apply --yes -o json",
		),
	}
	s := newSession(a, cmd.Flags())
	s.takeManifestReleases(cmd.Flags())
	s.registerYes(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return s.run(cmd.Context()) }
	return cmd
}
