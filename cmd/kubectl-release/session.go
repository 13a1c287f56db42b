package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planfile"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/report"
)

// A session is the way from goals to a plan, and on to its application, that
// plan, apply, revert and destroy share.
type session struct {
	*app
	manifest *manifestFlags
	// saved is the plan to apply, in place of the goals.
	saved *planfile.File

	flagged          planner.Request
	concurrency      int
	output           choiceFlag
	maxBytes         int
	full, yes        bool
	printOnly        bool
	detailedExitCode bool
	saveAs           string
	revertOnFailure  bool

	engine *engine.Engine
}

// defaultMaxBytes is a little under GitHub's limit on a comment.
const defaultMaxBytes = 65000

func newSession(a *app, cmd *cobra.Command) *session {
	flags := cmd.Flags()
	s := &session{app: a, manifest: newManifestFlags(a, cmd), output: newChoiceFlag("text", "json", "markdown")}
	flags.VarP(&s.output, "output", "o", "Print in this format, without the terminal UI")
	flags.BoolVar(&s.full, "full", false, "Print new objects and other folded parts of the plan in full")
	flags.IntVar(&s.maxBytes, "max-bytes", defaultMaxBytes,
		"With -o markdown, leave out diffs, notes and warnings beyond this size")
	flags.BoolVarP(&s.yes, "yes", "y", false, "Apply without asking, and without the terminal UI")
	flags.Var((*allowFlag)(&s.flagged.Allow), "allow", "Go on despite findings with this code; repeatable")
	flags.BoolVar(&s.flagged.NoPreflight, "no-preflight", false, "Make no dry runs on the server")
	flags.BoolVar(&s.flagged.Recover, "recover", false, "Go on from a pending revision whose run is not provably dead")
	flags.IntVar(&s.concurrency, "concurrency", defaultConcurrency, "How many releases to plan or apply at once")
	return s
}

// registerManifest adds the flags of the commands whose goals are the manifest's releases.
func (s *session) registerManifest(flags *pflag.FlagSet) {
	s.manifest.registerSelector(flags)
	s.manifest.registerValues(flags)
	flags.BoolVar(&s.flagged.Redeploy, "redeploy", false, "Upgrade releases that have not changed")
	flags.BoolVar(&s.flagged.Ownership.Prune, "prune", false,
		"Remove releases that this manifest installed and no longer lists")
}

// A goalSource adds to a request what a command asks for, and returns the context that the
// releases are meant for, if it names one. Planning again calls it again.
type goalSource func(ctx context.Context, request *planner.Request) (kubeContext string, err error)

func (s *session) registerDryRun(flags *pflag.FlagSet) {
	flags.BoolVar(&s.printOnly, "dry-run", false, "Print the plan and stop")
}

func (s *session) start(ctx context.Context, goals goalSource) (err error) {
	if s.concurrency < 1 {
		return errors.New("--concurrency must be 1 or more")
	}
	s.flagged.PlanOnly = s.flagged.PlanOnly || s.printOnly
	if markdown := s.output.value == "markdown"; markdown && !s.flagged.PlanOnly {
		return errors.New("-o markdown is for plans; use it with plan, or with --dry-run")
	} else if !markdown && s.maxBytes != defaultMaxBytes {
		return errors.New("--max-bytes goes with -o markdown")
	}
	var cluster *kubeFlags
	request, driver := s.flagged, helmDriver()
	if s.saved != nil {
		cluster, driver = s.kube.preferring(s.saved.Plan.Context), s.saved.Driver
	} else {
		kubeContext, err := goals(ctx, &request)
		if err != nil {
			return err
		}
		cluster = s.kube.in(kubeContext)
	}
	if s.engine, err = s.connect(cluster, driver, s.concurrency); err != nil {
		return err
	}
	s.mayWrite.Store(true)
	if s.yes || s.printOnly || s.output.given || s.detailedExitCode || s.saveAs != "" || s.debug || !s.canShowUI() {
		return s.runScript(ctx, s.newRun(s.saved, request))
	}
	return s.runUI(ctx, request, goals)
}

func (s *session) newRun(saved *planfile.File, request planner.Request) *engine.Run {
	return s.engine.NewRun(engine.RunOptions{
		Request:         func(context.Context) (planner.Request, error) { return request, nil },
		Saved:           saved,
		RevertOnFailure: s.revertOnFailure,
	})
}

// noteDeferred tells of the releases that a saved plan has left to a later one.
func (s *session) noteDeferred(result plan.Result) {
	deferred, takenBack := result.Outcome.In(plan.Postponed), s.revertOnFailure && result.Failed()
	if result.OneRound && len(deferred) > 0 && !result.Interrupted && !takenBack {
		s.inform("%s deferred: %v.", report.Count(len(deferred), "release"), errSavedPlanEnds)
	}
}

var errSavedPlanEnds = errors.New("a saved plan cannot be planned further; plan again from the manifest")
