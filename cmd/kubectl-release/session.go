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
// the commands which change releases share.
type session struct {
	*planPrinter
	// manifest is nil if the command reads none.
	manifest *manifestFlags
	// plansManifest says that its releases are the goals.
	plansManifest bool
	// saved is the plan to apply, in place of the goals.
	saved *planfile.File

	flagged          planner.Request
	concurrency      int
	yes              bool
	printOnly        bool
	detailedExitCode bool
	saveAs           string
	revertOnFailure  bool
	waiting          waitFlags

	engine *engine.Engine
}

func newSession(a *app, cmd *cobra.Command) *session {
	s := newBareSession(a, cmd.Flags())
	s.manifest = newManifestFlags(a, cmd)
	return s
}

// newBareSession returns a session that reads no manifest.
func newBareSession(a *app, flags *pflag.FlagSet) *session {
	s := &session{planPrinter: newPlanPrinter(a, flags)}
	flags.BoolVarP(&s.yes, "yes", "y", false, "Apply without asking, and without the terminal UI")
	flags.Var((*allowFlag)(&s.flagged.Allow), "allow", "Go on despite findings with this code; repeatable")
	flags.BoolVar(&s.flagged.NoPreflight, "no-preflight", false, "Make no dry runs on the server")
	flags.BoolVar(&s.flagged.Recover.Any, "recover", false,
		"Go on from a pending revision whose run is not provably dead")
	flags.IntVar(&s.concurrency, "concurrency", defaultConcurrency, "How many releases to plan or apply at once")
	return s
}

// registerManifest adds the flags of the commands whose goals are the manifest's releases.
func (s *session) registerManifest(flags *pflag.FlagSet) {
	s.manifest.registerSelector(flags)
	s.manifest.registerValues(flags)
	s.waiting.register(flags)
	flags.BoolVar(&s.manifest.given.IncludeNeeds, "include-needs", false,
		"Also take the releases that the chosen ones need")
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
	if s.output.value == "markdown" && !s.flagged.PlanOnly {
		return errors.New("-o markdown is for plans; use it with plan, or with --dry-run")
	}
	if err := s.checkFormat(); err != nil {
		return err
	}
	var cluster *kubeFlags
	request, driver := s.flagged, helmDriver()
	if s.saved != nil {
		cluster, driver = s.kube.preferring(s.saved.Plan.Context), s.saved.Driver
	} else {
		var kubeContext string
		if request, kubeContext, err = s.request(ctx, goals); err != nil {
			return err
		}
		cluster = s.kube.in(kubeContext)
	}
	if s.engine, err = s.connect(cluster, driver, s.concurrency); err != nil {
		return err
	}
	s.mayWrite.Store(true)
	defer func() { err = errors.Join(err, s.engine.CleanUp(ctx, s.printEvent)) }()
	if s.yes || s.printOnly || s.detailedExitCode || s.saveAs != "" || s.prints() {
		request.Preview = request.PlanOnly && s.saveAs == ""
		return s.runScript(ctx, s.newRun(s.saved, request))
	}
	return s.runUI(ctx, request, goals)
}

// request returns what the command asks for, and the context that it is meant for.
func (s *session) request(ctx context.Context, goals goalSource) (_ planner.Request, kubeContext string, err error) {
	request := s.flagged
	kubeContext, err = goals(ctx, &request)
	for i := range request.Goals {
		s.waiting.override(&request.Goals[i].Options)
	}
	return request, kubeContext, err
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
