package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A session is the way from goals to a plan, and on to its application, that
// plan, apply, revert and destroy share.
type session struct {
	*app
	manifest *manifestFlags
	// ask adds to a request what the command asks for. Planning again calls it again.
	ask func(ctx context.Context, request *engine.Request) error
	// saved is the plan to apply, in place of asking.
	saved *engine.SavedPlan

	flagged          engine.Request
	concurrency      int
	output           choiceFlag
	maxBytes         int
	full, yes        bool
	printOnly        bool
	detailedExitCode bool
	saveAs           string
	revertOnFailure  bool

	engine *engine.Engine
	// request is the last one that was asked, and fresh says that it is unplanned.
	request engine.Request
	fresh   bool
	// planning keeps a plan that the user left from running beside the next one.
	planning sync.Mutex
	// run holds the proposals that the current run has applied: one, and one more
	// for each round of deferred releases.
	run []*engine.Proposal
	// wrote says that any of the terminal UI's runs has written something.
	wrote atomic.Bool
}

// defaultMaxBytes is a little under GitHub's limit on a comment.
const defaultMaxBytes = 65000

func newSession(a *app, cmd *cobra.Command) *session {
	flags := cmd.Flags()
	s := &session{app: a, manifest: newManifestFlags(a, cmd), output: newChoiceFlag("text", "json", "markdown")}
	flags.VarP(&s.output, "output", "o", "Print in this format, without the terminal UI")
	flags.BoolVar(&s.full, "full", false, "Print new objects and other folded parts of the plan in full")
	flags.IntVar(&s.maxBytes, "max-bytes", defaultMaxBytes, "With -o markdown, leave out diffs, notes and warnings beyond this size")
	flags.BoolVarP(&s.yes, "yes", "y", false, "Apply without asking, and without the terminal UI")
	flags.Var((*allowFlag)(&s.flagged.Allow), "allow", "Go on despite findings with this code; repeatable")
	flags.BoolVar(&s.flagged.NoPreflight, "no-preflight", false, "Make no dry runs on the server")
	flags.BoolVar(&s.flagged.Recover, "recover", false, "Go on from a pending revision whose run is not provably dead")
	flags.IntVar(&s.concurrency, "concurrency", defaultConcurrency, "How many releases to plan or apply at once")
	return s
}

// askForManifest makes the manifest's releases the goals.
func (s *session) askForManifest(flags *pflag.FlagSet) {
	s.manifest.registerSelector(flags)
	s.manifest.registerValues(flags)
	flags.BoolVar(&s.flagged.Redeploy, "redeploy", false, "Upgrade releases that have not changed")
	flags.BoolVar(&s.flagged.Ownership.Prune, "prune", false, "Remove releases that this manifest installed and no longer lists")
	s.ask = func(ctx context.Context, request *engine.Request) error {
		m, err := s.manifest.load(false)
		if err != nil {
			return err
		}
		if request.Ownership.Prune && m.Owner == "" {
			return errors.New("--prune needs the manifest to have a name, by which it knows its releases")
		}
		releases, err := s.manifest.choose(m, flags.Args())
		if err != nil {
			return err
		}
		for _, release := range releases {
			request.Goals = append(request.Goals, engine.Goal{Release: release})
		}
		request.Ownership.Listed = m.Listed()
		request.Commit = sync.OnceValue(func() string { return commitOf(context.WithoutCancel(ctx), s.manifest.dir()) })
		request.Charts, err = s.manifest.charts()
		return err
	}
}

func (s *session) registerDryRun(flags *pflag.FlagSet) {
	flags.BoolVar(&s.printOnly, "dry-run", false, "Print the plan and stop")
}

func (s *session) start(ctx context.Context) (err error) {
	if s.concurrency < 1 {
		return errors.New("--concurrency must be 1 or more")
	}
	s.flagged.PlanOnly = s.flagged.PlanOnly || s.printOnly
	if markdown := s.output.value == "markdown"; markdown && !s.flagged.PlanOnly {
		return errors.New("-o markdown is for plans; use it with plan, or with --dry-run")
	} else if !markdown && s.maxBytes != defaultMaxBytes {
		return errors.New("--max-bytes goes with -o markdown")
	}
	driver := helmDriver()
	if s.saved != nil {
		s.kube.preferContext(s.saved.Plan().Context)
		driver = s.saved.Driver()
	} else if err := s.askAgain(ctx); err != nil { // The manifest may choose the cluster.
		return err
	}
	if s.engine, err = s.connect(driver, s.concurrency); err != nil {
		return err
	}
	s.mayWrite.Store(true)
	if s.yes || s.printOnly || s.output.given || s.detailedExitCode || s.saveAs != "" || s.debug || !s.canShowUI() {
		return s.runScript(ctx)
	}
	return s.runUI(ctx)
}

func (s *session) askAgain(ctx context.Context) error {
	request := s.flagged
	if err := s.ask(ctx, &request); err != nil {
		return err
	}
	s.manifest.describe(&request)
	if s.engine != nil {
		if _, context, _ := s.kube.restConfig(); context != s.engine.Context() {
			return fmt.Errorf("the context is no longer %s; leave, and run the command again", s.engine.Context())
		}
	}
	s.request, s.fresh = request, true
	return nil
}

// planAll starts a run with all that the command asks for.
func (s *session) planAll(ctx context.Context, progress func(plan.Event)) (proposal *engine.Proposal, err error) {
	switch {
	case s.saved != nil:
		if proposal, err = s.engine.Open(ctx, s.saved); errors.Is(err, engine.ErrOtherCluster) {
			err = refusef("%v", err)
		}
	case !s.fresh:
		if err := s.askAgain(ctx); err != nil {
			return nil, err
		}
		fallthrough
	default:
		s.fresh = false
		proposal, err = s.engine.Plan(ctx, s.request, progress)
	}
	return proposal, err
}

var errSavedPlanEnds = errors.New("a saved plan cannot be planned further; plan again from the manifest")

// planDeferred goes on with a run.
func (s *session) planDeferred(ctx context.Context, ids []release.ID, progress func(plan.Event)) (*engine.Proposal, error) {
	if s.saved != nil {
		return nil, errSavedPlanEnds
	}
	request := s.request
	request.Goals = slices.DeleteFunc(slices.Clone(request.Goals), func(g engine.Goal) bool { return !slices.Contains(ids, g.ID()) })
	request.Ownership.Listed = nil // Orphans were part of the first round.
	return s.engine.Plan(ctx, request, progress)
}
