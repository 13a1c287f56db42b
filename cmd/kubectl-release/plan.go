package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newPlanCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [NAME...]",
		Short: "Show what applying the manifest would change",
		Long: `Show what applying the manifest would change. Planning writes nothing.

On a terminal the plan opens for review, and can be approved and applied there.
Anywhere else it is printed.`,
		Example: a.examples(
			"# Review the releases of release.yaml", "plan",
			"# Print the plan of one release as JSON", "plan web -o json",
			"# Exit with 2 if the cluster differs from the manifest", "plan --detailed-exitcode",
		),
	}
	flags := cmd.Flags()
	s := newSession(a, flags)
	s.takeManifestReleases(flags)
	s.registerYes(flags)
	flags.Lookup("yes").Hidden = true
	flags.BoolVar(&s.detailedExitCode, "detailed-exitcode", false, "Print the plan, and exit with 2 if it has changes and no blocker")
	s.request.PlanOnly = true

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if s.yes {
			return fmt.Errorf("plan never applies without asking; use %s apply --yes", a.name())
		}
		return s.run(cmd.Context())
	}
	return cmd
}
