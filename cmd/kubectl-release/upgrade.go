package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/source"
)

type upgradeOptions struct {
	*session
	helm *helmFlags
}

func newUpgradeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "upgrade NAME [CHART]",
		SuggestFor: []string{"install"},
		Short:      "Review and apply a helm upgrade, with no manifest",
		Long: `Plan what helm upgrade would do with the same arguments, and apply it once approved.
The flags of Helm 3 and Helm 4 have their meanings and defaults. If nothing would
change, no revision is made, unless the line waits and an object is not ready.

Without CHART the deployed chart is used. If the release's record may lack a
part of it, such as a subchart, it is looked for in the repositories that Helm knows.`,
		Example: a.examples(
			"# Change one value of a release", "upgrade web --reuse-values --set replicaCount=3",
			"# Install or upgrade from a script", "upgrade --install web ./charts/web -f prod.yaml --wait --yes",
			"# Print what another version of its chart would change", "upgrade web --version 2.0.0 --dry-run",
		),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 && len(args) != 2 {
				return errors.New("name one release and its chart, as in " + cmd.CommandPath() + " web ./charts/web")
			}
			return nil
		},
	}
	flags := cmd.Flags()
	o := &upgradeOptions{session: newBareSession(a, flags), helm: newHelmFlags(a, flags)}
	o.output.choices = append(o.output.choices, "yaml", "table")
	flags.BoolVar(&o.flagged.Redeploy, "redeploy", false, "Make a new revision even if nothing changes, as Helm does")
	flags.BoolVar(&o.detailedExitCode, "detailed-exitcode", false,
		"With --dry-run, exit with 2 if the plan has changes and no blocker")
	flags.Lookup("concurrency").Hidden = true
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return candidates(a.installedReleases).complete(cmd, args, typed)
	}
	cmd.RunE = runs(o.run)
	return cmd
}

func (o *upgradeOptions) run(ctx context.Context, args []string) error {
	if !underHelm() { // A line for Helm may rely on HELM_NAMESPACE and its like.
		o.kube.adoptHelmFlags()
	}
	if o.output.value == "table" {
		o.output.value = "text"
	}
	o.printOnly = o.helm.dryRun.on()
	if o.detailedExitCode && !o.printOnly {
		return errors.New("--detailed-exitcode goes with --dry-run")
	}
	o.secrets.Reveal = o.secrets.Reveal && !o.helm.hideSecret
	// To restart pods is the one purpose of that flag.
	o.flagged.Redeploy = o.flagged.Redeploy || o.helm.options.RecreatePods

	named, err := manifest.Assume(args[0], o.kube.namespace())
	if err != nil {
		return err
	}
	spec, err := o.helm.spec(named.ID(), append(args, "")[1])
	if err != nil {
		return err
	}
	spec.OneOff.ListedIn = o.manifestListing(spec.ID)
	return o.start(ctx, func(_ context.Context, request *planner.Request) (string, error) {
		request.Charts = o.helm.charts()
		request.Goals = []planner.Goal{{Spec: spec}}
		return "", nil
	})
}

// manifestListing returns the manifest of this folder, if it lists a release of the chosen cluster.
func (a *app) manifestListing(id release.ID) string {
	here := (&manifestFlags{app: a}).peek()
	m, err := here.Read(source.Mode{NamesOnly: true})
	if err != nil || m.Context != "" && m.Context != a.kube.contextName() {
		return "" // It is not what the command is about.
	}
	if _, err := m.Find(id.String()); err != nil {
		return ""
	}
	return here.Label()
}
