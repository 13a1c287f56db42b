package main

import (
	"context"
	"errors"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planfile"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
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

// A goalSource adds to a request what a command asks for. Planning again calls it again.
type goalSource func(ctx context.Context, request *planner.Request) error

// fromManifest makes the manifest's chosen releases the goals.
func (s *session) fromManifest(names []string) goalSource {
	return func(ctx context.Context, request *planner.Request) error {
		m, err := s.manifest.load(false)
		if err != nil {
			return err
		}
		if request.Ownership.Prune && m.Owner == "" {
			return errors.New("--prune needs the manifest to have a name, by which it knows its releases")
		}
		releases, err := s.manifest.choose(m, names)
		if err != nil {
			return err
		}
		for _, spec := range manifest.Specs(releases) {
			request.Goals = append(request.Goals, planner.Goal{Spec: spec})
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
	var request planner.Request
	if s.saved != nil {
		s.engine, err = s.connect(s.kube.preferring(s.saved.Plan.Context), s.saved.Driver, s.concurrency)
	} else if request, err = s.request(ctx, goals); err == nil { // The manifest may choose the cluster.
		s.engine, err = s.connect(s.manifest.cluster(), helmDriver(), s.concurrency)
	}
	if err != nil {
		return err
	}
	s.mayWrite.Store(true)
	first := s.newRun(s.saved, func(context.Context) (planner.Request, error) { return request, nil })
	if s.yes || s.printOnly || s.output.given || s.detailedExitCode || s.saveAs != "" || s.debug || !s.canShowUI() {
		return s.runScript(ctx, first)
	}
	return s.runUI(ctx, first, goals)
}

func (s *session) request(ctx context.Context, goals goalSource) (planner.Request, error) {
	request := s.flagged
	err := goals(ctx, &request)
	s.manifest.describe(&request)
	return request, err
}

func (s *session) newRun(saved *planfile.File, request func(context.Context) (planner.Request, error)) *engine.Run {
	return s.engine.NewRun(engine.RunOptions{Request: request, Saved: saved, RevertOnFailure: s.revertOnFailure})
}

var errSavedPlanEnds = errors.New("a saved plan cannot be planned further; plan again from the manifest")
