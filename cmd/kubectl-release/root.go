package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "release",
		Short: "Plan, review and apply a manifest of Helm releases",
		Long: `Plan, review and apply a manifest of Helm releases.

Write release.yaml:

  releases:
    - name: web
      chart: ./charts/web

Then run "plan" to review what would change, and approve it there.`,
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: a.name()},
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRun: func(*cobra.Command, []string) {
			if underHelm() {
				a.kube.adoptHelmFlags()
				a.debug = a.debug || os.Getenv("HELM_DEBUG") == "true"
			}
			a.routeLogs()
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})

	flags := root.PersistentFlags()
	a.kube.register(flags)
	flags.Var(&a.color, "color", "When to use colours")
	flags.BoolVar(&a.debug, "debug", false, "Log each request to standard error")
	flags.BoolVar(&a.secrets.Reveal, "show-secrets", false, "Print secrets instead of masking them")
	hideRareFlags(root)

	root.AddCommand(newPlanCommand(a), newApplyCommand(a), newRevertCommand(a), newDestroyCommand(a), newVersionCommand(a))
	return root
}

// hideRareFlags keeps kubectl's connection flags from burying ours in the help.
func hideRareFlags(root *cobra.Command) {
	common := " namespace context kubeconfig ignore-context color debug show-secrets "
	root.PersistentFlags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = !strings.Contains(common, " "+flag.Name+" ") })
	root.SetUsageTemplate(root.UsageTemplate() + "\nkubectl's other global flags work too: see \"kubectl options\".\n")
}

// examples indents lines for a command's help, with our name before each command.
func (a *app) examples(lines ...string) string {
	for i, line := range lines {
		if !strings.HasPrefix(line, "#") {
			line = a.name() + " " + line
		} else if i > 0 {
			line = "\n  " + line
		}
		lines[i] = strings.Replace("  "+line, "  \n", "\n", 1)
	}
	return strings.Join(lines, "\n")
}
