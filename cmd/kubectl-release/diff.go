package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/compare"
	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/tui"
)

type diffOptions struct {
	*planPrinter
	manifest         *manifestFlags
	offline          *render.Offline
	from, to         sideFlag
	detailedExitCode bool
}

func newDiffCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [NAME...] --from SIDE [--to SIDE]",
		Short: "Compare two revisions, two environments, or a commit and the files",
		Long: `Show how releases differ between two sides. A side is a revision (7), an environment
(env:prod) or a commit (git:origin/main). Without --to, a revision is compared with
the deployed one, and the others with the files as they stand.

Only revisions need a cluster. The other sides are rendered without one: a secret
that cannot be read gets a placeholder, and generated values make no difference.`,
		Example: a.examples(
			"# See what has changed since revision 7", "diff web --from 7",
			"# Read a promotion before it is made", "diff --from env:prod --to env:staging",
			"# Write a comment for a pull request, with no credentials", "diff -e prod --from git:origin/main -o markdown",
		),
	}
	flags := cmd.Flags()
	o := &diffOptions{planPrinter: newPlanPrinter(a, flags), manifest: newManifestFlags(a, cmd)}
	o.offline = a.newOffline(flags)
	o.manifest.registerSelector(flags)
	flags.Var(&o.from, "from", "The older side: a revision, env:NAME or git:COMMIT")
	flags.Var(&o.to, "to", "The newer side (default: the deployed revision, or the files as they stand)")
	flags.BoolVar(&o.detailedExitCode, "detailed-exitcode", false,
		"Print the differences, and exit with 2 if there are any")
	cmd.ValidArgsFunction = candidates(o.manifest.knownReleases).complete
	completeFlag(cmd, "from", o.manifest.sides)
	completeFlag(cmd, "to", o.manifest.sides)
	cmd.RunE = runs(o.run)
	return cmd
}

func (o *diffOptions) run(ctx context.Context, names []string) error {
	if o.from.String() == "" {
		return fmt.Errorf("say what to compare with --from; to compare the manifest with the cluster, use %s plan", o.name())
	}
	if err := o.checkFormat(); err != nil {
		return err
	}
	compared, err := o.compare(ctx, names)
	if err != nil {
		return err
	}
	changes := len(compared.Changed()) > 0
	if o.prints() || o.detailedExitCode || !changes {
		err = o.print(compared)
	} else {
		err = o.show(ctx, compared)
	}
	for _, r := range compared.Releases {
		err = errors.Join(err, faultOf(r.ID, r.Error))
	}
	if err == nil && changes && o.detailedExitCode {
		return &exitError{code: exitChanges}
	}
	return err
}

func (o *diffOptions) compare(ctx context.Context, names []string) (*plan.Plan, error) {
	request := compare.Request{
		From: o.from.Side, To: o.to.Side, Names: names, Source: o.manifest.source(), Offline: *o.offline,
		Connect: func(context string) (*engine.Engine, error) { return o.connectToRead(o.kube.in(context)) },
	}
	o.mayWrite.Store(request.Copies())
	defer o.mayWrite.Store(false)
	compared, err := request.Run(ctx)
	if ctx.Err() != nil {
		return nil, errInterrupted
	}
	return compared, err
}

func (o *diffOptions) show(ctx context.Context, compared *plan.Plan) error {
	o.mayWrite.Store(true) // The terminal must be restored.
	title := []string{o.name(), compared.From + " → " + compared.To}
	interrupted, err := tui.Show(ctx, o.uiOptions(title), tui.NewComparison(compared, o.full))
	if interrupted {
		return errInterrupted
	}
	return errors.Join(err, o.stdout().Line(report.Verdict(compared)...))
}
