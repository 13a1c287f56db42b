package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func newRootCommand(a *app) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "kubectl-release",
		Short: "Browse Helm releases, and review each change before it is made",
		Long: `Browse Helm releases, and review each change before it is made.

On a terminal, no command opens the browser. "upgrade" takes the arguments of helm
upgrade. To keep releases in a manifest, write release.yaml:

  releases:
    - name: web
      chart: ./charts/web

Then run "plan" to review what would change, and approve it there.`,
		Example:           a.examples("browse -A", "upgrade web ./charts/web", "plan", "apply --yes", "revert web"),
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		Annotations:       map[string]string{cobra.CommandDisplayNameAnnotation: a.name()},
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			if underHelm() {
				a.kube.adoptHelmFlags()
				a.debug = a.debug || os.Getenv("HELM_DEBUG") == "true"
			}
			a.routeLogs()
			if cmd.Name() == cobra.ShellCompRequestCmd { // -f - must not swallow what is typed next.
				a.in = nil
			}
		},
	}
	browse := newBrowseOptions(a, root)
	root.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = flag.Name != "all-namespaces" })
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if !a.canShowUI() {
			return cmd.Help()
		}
		return browse.run(cmd.Context(), args)
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})

	flags := root.PersistentFlags()
	a.kube.register(flags)
	flags.Var(&a.color, "color", "When to use colours")
	if underHelm() { // Helm 4 has both spellings.
		flags.Var(&a.color, "colour", "When to use colours")
	}
	flags.BoolVar(&a.debug, "debug", false, "Log each request to standard error")
	flags.BoolVar(&a.secrets.Reveal, "show-secrets", false, "Print secrets instead of masking them")
	hideRareFlags(root)
	completeChoices(root)
	completeFlag(root, "context", a.contexts)
	completeFlag(root, "namespace", a.namespaces)

	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Change releases:", []*cobra.Command{
			newPlanCommand(a), newApplyCommand(a), newUpgradeCommand(a),
			newRevertCommand(a), newDestroyCommand(a), newTestCommand(a),
		}},
		{"Look at releases:", []*cobra.Command{
			newBrowseCommand(a), newStatusCommand(a), newHistoryCommand(a), newDiffCommand(a),
			newTemplateCommand(a), newValuesCommand(a),
		}},
		{"Work on the manifest:", []*cobra.Command{
			newInitCommand(a), newExportCommand(a), newValidateCommand(a),
			newOutdatedCommand(a), newBumpCommand(a), newLockCommand(a), newSchemaCommand(a),
		}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			completeChoices(command)
			root.AddCommand(command)
		}
	}
	root.AddCommand(newCompletionCommand(a), newVersionCommand(a))
	return root
}

// hideRareFlags keeps kubectl's connection flags from burying ours in the help.
func hideRareFlags(root *cobra.Command) {
	common := []string{"namespace", "context", "kubeconfig", "ignore-context", "color", "debug", "show-secrets"}
	root.PersistentFlags().VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains(common, flag.Name)
	})
	others := `kubectl's other global flags work too: see "kubectl options".`
	if underHelm() {
		others = `Helm's global flags work too, such as --kube-context: see "helm help".`
	}
	root.SetUsageTemplate(root.UsageTemplate() + "\n" + others + "\n")
}

// examples indents lines for a command's help, with our name before each command.
func (a *app) examples(lines ...string) string {
	var text strings.Builder
	for i, line := range lines {
		switch {
		case !strings.HasPrefix(line, "#"):
			line = a.name() + " " + line
		case i > 0:
			text.WriteString("\n")
		}
		text.WriteString("  " + line + "\n")
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// runs adapts a command's run function to cobra.
func runs(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) }
}
