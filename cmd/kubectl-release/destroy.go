package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

type destroyOptions struct {
	*session
	all bool
}

func newDestroyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "destroy (NAME... | --all | -l SELECTOR)",
		SuggestFor: []string{"uninstall", "delete", "remove"},
		Short:      "Uninstall releases",
		Long: `Plan the removal of releases, and apply it once approved. A release goes before
those it needs. Namespaces, and CRDs from a chart's crds folder, stay.`,
		Example: a.examples(
			"# Review the removal of one release", "destroy web",
			"# Remove all of the manifest's releases, with their volumes", "destroy --all --yes --allow data-loss",
		),
	}
	o := &destroyOptions{session: newSession(a, cmd)}
	flags := cmd.Flags()
	o.manifest.registerSelector(flags)
	o.registerDryRun(flags)
	o.waiting.register(flags)
	flags.BoolVar(&o.all, "all", false, "Remove every release of the manifest")
	cmd.ValidArgsFunction = candidates(o.manifest.knownReleases).complete
	cmd.RunE = runs(o.run)
	return cmd
}

func (o *destroyOptions) run(ctx context.Context, names []string) error {
	selects := o.manifest.selector.value != ""
	if o.all == (len(names) > 0 || selects) {
		return errors.New("say what to remove, in one way: by name, with -l, or with --all")
	}
	choose := o.manifest.find
	if o.all || selects {
		choose = o.manifest.selected
	}
	return o.start(ctx, func(_ context.Context, request *planner.Request) (string, error) {
		releases, err := choose(names...)
		if err == nil {
			err = o.checkEnvironment(names)
		}
		for _, spec := range manifest.Specs(releases) {
			request.Goals = append(request.Goals, planner.Goal{Spec: spec.Removed(), Expected: len(names) > 0})
		}
		return o.manifest.describe(request), err
	})
}

// checkEnvironment refuses to remove an environment's own release without -e, and so without its
// context, its options and its commands.
func (o *destroyOptions) checkEnvironment(names []string) error {
	for _, name := range names {
		if in := o.manifest.loaded.OnlyIn(name); in != nil && o.manifest.given.Environment == "" {
			return fmt.Errorf("release %s is only in the environments [%s]; choose one with -e, "+
				"or remove it from a folder that has no manifest", name, strings.Join(in, ", "))
		}
	}
	return nil
}
