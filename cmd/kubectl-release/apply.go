package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/engine/planfile"
)

type applyOptions struct {
	*session
	savedPlan string
}

func newApplyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "apply [NAME...]",
		SuggestFor: []string{"install", "sync", "deploy"},
		Short:      "Plan, and apply what is approved",
		Long: `Plan, and apply what is approved: each release after those it needs, the others
in parallel. An unchanged release gets no new revision.

On a terminal the plan opens for review. A script needs --yes, and then nothing
is written if any chosen release is blocked.`,
		Example: a.examples(
			"# Review, choose and apply", "apply",
			"# Apply the front end from a script", "apply -l tier=front --yes",
			"# Apply one release and those it needs, with more time", "apply web --include-needs --timeout 15m",
			"# Follow the run as one JSON event a line", "apply --yes -o json",
			"# Apply a saved plan, and take it back if any release fails", "apply --plan shop.plan --yes --revert-on-failure",
		),
	}
	o := &applyOptions{session: newSession(a, cmd)}
	flags := cmd.Flags()
	o.registerManifest(flags)
	o.registerDryRun(flags)
	flags.BoolVar(&o.revertOnFailure, "revert-on-failure", false, "If any release fails, take the whole run back")
	flags.StringVar(&o.savedPlan, "plan", "", "Apply the plan that plan --out saved in this file")
	cmd.ValidArgsFunction = candidates(o.manifest.listedReleases).complete
	cmd.RunE = o.run
	return cmd
}

func (o *applyOptions) run(cmd *cobra.Command, names []string) error {
	if !cmd.Flags().Changed("plan") {
		return o.start(cmd.Context(), o.fromManifest(names))
	}
	if err := refusePlanningFlags(cmd, names); err != nil {
		return err
	}
	content, err := os.ReadFile(o.savedPlan)
	if err != nil {
		return err
	}
	if o.saved, err = planfile.Parse(o.savedPlan, content); err != nil {
		return err
	}
	return o.start(cmd.Context(), nil)
}

// refusePlanningFlags reports what could have no effect on a saved plan.
func refusePlanningFlags(cmd *cobra.Command, names []string) error {
	applying := []string{
		"plan", "yes", "output", "full", "brief", "concurrency", "revert-on-failure", "dry-run", "max-bytes",
	}
	cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !slices.Contains(applying, flag.Name) {
			names = append(names, "--"+flag.Name)
		}
	})
	if cmd.Flags().Changed("namespace") {
		names = append(names, "--namespace")
	}
	if len(names) > 0 {
		return fmt.Errorf("a saved plan is applied as it is; give %s to plan --out instead", strings.Join(names, " "))
	}
	return nil
}
