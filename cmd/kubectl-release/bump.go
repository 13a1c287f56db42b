package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/bump"
	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/report"
	"github.com/kubectlrelease/kubectl-release/internal/source"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

type bumpOptions struct {
	*manifestFlags
	output               choiceFlag
	patch, major, dryRun bool
	to                   string
}

func newBumpCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bump [NAME...]",
		Short: "Write newer chart versions into the manifest",
		Long: `Move each release's chart to the newest version of the same major. Only the
version's own characters change, wherever it is defined, and ` + source.LockFile + ` with it.

A release that cannot be moved, or not without moving another, is left as it is.
The command then says where to edit, and exits with 1.`,
		Example: a.examples(
			"# See what would be written", "bump --dry-run",
			"# Cross a major version, and review that", "bump web --major", "plan web",
			"# Set the version of one environment", "bump web -e staging --to 2.1.0",
		),
	}
	o := &bumpOptions{manifestFlags: newManifestFlags(a, cmd), output: newChoiceFlag("text", "json", "yaml")}
	flags := cmd.Flags()
	o.registerSelector(flags)
	flags.VarP(&o.output, "output", "o", "Print in this format")
	flags.BoolVar(&o.patch, "patch", false, "Stay within the minor version")
	flags.BoolVar(&o.major, "major", false, "Go to the newest version, of any major")
	flags.StringVar(&o.to, "to", "", "Go to this version, which may be an older one")
	flags.BoolVar(&o.dryRun, "dry-run", false, "Say what would be written, and stop")
	cmd.ValidArgsFunction = candidates(o.listedReleases).complete
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if cmd.Flags().Changed("to") && o.to == "" { // As from a variable that is not set.
			return errors.New("--to needs a version")
		}
		return o.run(cmd.Context(), names)
	}
	return cmd
}

func (o *bumpOptions) run(ctx context.Context, names []string) error {
	target := bump.Target{Reach: versions.Minor, Version: o.to}
	switch {
	case o.patch && o.major, o.to != "" && (o.patch || o.major):
		return errors.New("--patch, --major and --to exclude each other")
	case o.to != "" && len(names) == 0 && o.selector.value == "":
		return errors.New("--to needs the releases that are to get that version; name them, or choose them with -l")
	case o.patch:
		target.Reach = versions.Patch
	case o.major:
		target.Reach = versions.Major
	}
	proposal, err := o.workspace().Propose(ctx, bump.Request{Names: names, Target: target})
	if err != nil {
		return err
	}
	if !o.dryRun {
		o.mayWrite.Store(true) // A signal must not come between two files.
		if err := proposal.Write(); err != nil {
			return err
		}
	}
	if o.output.value == "text" {
		rows, verdict := report.Bumps(proposal.Changes, o.dryRun)
		err = errors.Join(o.stdout().Rows(rows), o.stdout().Line(verdict))
	} else {
		err = o.printData(o.output.value, proposal.Changes)
	}
	for _, change := range proposal.Changes {
		err = errors.Join(err, faultOf(change.ID, change.Error))
	}
	return err
}

// workspace returns where charts are looked for and pinned.
func (f *manifestFlags) workspace() *bump.Workspace {
	return bump.New(f.source(), func(kubeContext string) (*engine.Engine, error) {
		return f.connectToRead(f.kube.in(kubeContext))
	})
}
