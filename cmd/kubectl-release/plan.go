package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

type planOptions struct {
	*session
}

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
			"# Write a comment for a pull request", "plan -o markdown > plan.md",
			"# Save the plan, to apply exactly that later", "plan --out shop.plan",
		),
	}
	o := &planOptions{newSession(a, cmd)}
	flags := cmd.Flags()
	o.registerManifest(flags)
	flags.Lookup("yes").Hidden = true
	flags.BoolVar(&o.detailedExitCode, "detailed-exitcode", false,
		"Print the plan, and exit with 2 if it has changes and no blocker")
	flags.StringVar(&o.saveAs, "out", "", "Print the plan, and save it in this file for apply --plan")
	o.flagged.PlanOnly = true
	cmd.ValidArgsFunction = candidates(o.manifest.listedReleases).complete
	cmd.RunE = runs(o.run)
	return cmd
}

func (o *planOptions) run(ctx context.Context, names []string) error {
	switch info, err := os.Stat(o.saveAs); {
	case o.yes:
		return fmt.Errorf("plan never applies without asking; use %s apply --yes", o.name())
	case o.saveAs == "-", strings.HasPrefix(o.saveAs, "/dev/"), err == nil && !info.Mode().IsRegular():
		return errors.New("a saved plan holds secrets, so --out takes only a file")
	case err == nil && slices.Contains([]string{".yaml", ".yml", ".lock", ".tgz"}, filepath.Ext(o.saveAs)):
		return fmt.Errorf("--out would overwrite %s; give the plan a name of its own, such as shop.plan", o.saveAs)
	case o.saveAs != "" && o.secrets.Reveal:
		return errors.New("a saved plan is shown again when it is applied, so it cannot be made with --show-secrets")
	}
	return o.start(ctx, o.fromManifest(names))
}
