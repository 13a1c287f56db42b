package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

type testOptions struct {
	*session
	tests release.TestRun
}

func newTestCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test (NAME... | -l SELECTOR)",
		Short: "Run the tests of installed releases",
		Long: `Plan the run of a chart's test hooks, and run them once approved. The result is
recorded as helm test records it. A test that fails has its logs shown, masked.

No manifest is needed. If there is one, it gives the release's context, namespace
and timeout.`,
		Example: a.examples(
			"# See what the tests will create, and run them", "test web",
			"# Run the tests of the front end from a script", "test -l tier=front --yes",
		),
	}
	o := &testOptions{session: newSession(a, cmd)}
	flags := cmd.Flags()
	o.manifest.registerSelector(flags)
	o.registerDryRun(flags)
	o.waiting.registerTimeout(flags)
	flags.BoolVar(&o.tests.Logs, "logs", false, "Show the logs of the tests that pass, too")
	flags.Func("filter", "Run only the test `name=NAME`, or with !name=NAME skip it; repeatable", o.addFilters)
	cmd.ValidArgsFunction = candidates(o.manifest.knownReleases).complete
	cmd.RunE = runs(o.run)
	return cmd
}

func (o *testOptions) addFilters(list string) error {
	for filter := range strings.SplitSeq(list, ",") {
		if name, only := strings.CutPrefix(filter, "name="); only {
			o.tests.Only = append(o.tests.Only, name)
		} else if name, skip := strings.CutPrefix(filter, "!name="); skip {
			o.tests.Skip = append(o.tests.Skip, name)
		} else if filter != "" {
			return errors.New("write name=NAME or !name=NAME")
		}
	}
	return nil
}

func (o *testOptions) run(ctx context.Context, names []string) error {
	choose := o.manifest.find
	if o.manifest.selector.value != "" {
		choose = o.manifest.selected
	} else if len(names) == 0 {
		return errors.New("name the releases to test, or choose them with -l")
	}
	return o.start(ctx, func(_ context.Context, request *planner.Request) (string, error) {
		releases, err := choose(names...)
		for _, spec := range manifest.Specs(releases) {
			if spec.Tests = o.tests; !spec.Absent || len(names) > 0 {
				request.Goals = append(request.Goals, planner.Goal{Spec: spec, Intent: planner.Test})
			}
		}
		return o.manifest.describe(request), err
	})
}
