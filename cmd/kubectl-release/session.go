package main

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/tui"
)

// A session is the way from goals to a plan, and on to its application, that
// plan, apply, revert and destroy share.
type session struct {
	*app
	manifest manifestFlags
	// goals reads what the command asks for. Planning again calls it again.
	goals func() ([]engine.Goal, error)

	request     engine.Request
	concurrency int
	output      choiceFlag
	full        bool
	yes         bool
	// printOnly asks for the plan and nothing else.
	printOnly        bool
	detailedExitCode bool

	engine  *engine.Engine
	context string
	// unplanned holds goals that were read and have not been planned yet.
	unplanned, current []engine.Goal
}

func newSession(a *app, flags *pflag.FlagSet) *session {
	s := &session{app: a, manifest: manifestFlags{app: a}, output: newChoiceFlag("text", "json")}
	s.manifest.register(flags)
	flags.VarP(&s.output, "output", "o", "Print in this format, without the terminal UI")
	flags.BoolVar(&s.full, "full", false, "Print new objects and other folded parts of the plan in full")
	flags.Var((*allowFlag)(&s.request.Allow), "allow", "Go on despite findings with this code; repeatable")
	flags.BoolVar(&s.request.NoPreflight, "no-preflight", false, "Make no dry runs on the server")
	flags.BoolVar(&s.request.Recover, "recover", false, "Go on from a revision that a dead run left pending")
	flags.IntVar(&s.concurrency, "concurrency", 8, "How many releases to plan or apply at once")
	return s
}

// takeManifestReleases makes the manifest's releases the goals.
func (s *session) takeManifestReleases(flags *pflag.FlagSet) {
	s.manifest.registerSelector(flags)
	flags.BoolVar(&s.request.Redeploy, "redeploy", false, "Upgrade releases that have not changed")
	flags.BoolVar(&s.request.Latest, "latest", false, "Move to the newest chart version within each range")
	s.goals = func() ([]engine.Goal, error) {
		m, err := s.manifest.load(false)
		if err != nil {
			return nil, err
		}
		releases, err := m.Select(flags.Args(), s.manifest.selector)
		goals := make([]engine.Goal, len(releases))
		for i, release := range releases {
			goals[i].Release = release
		}
		return goals, err
	}
}

func (s *session) registerYes(flags *pflag.FlagSet) {
	flags.BoolVarP(&s.yes, "yes", "y", false, "Apply without asking, and without the terminal UI")
}

func (s *session) registerDryRun(flags *pflag.FlagSet) {
	flags.BoolVar(&s.printOnly, "dry-run", false, "Print the plan and stop")
}

func (s *session) run(ctx context.Context) (err error) {
	if s.concurrency < 1 {
		return errors.New("--concurrency must be 1 or more")
	}
	s.request.PlanOnly = s.request.PlanOnly || s.printOnly
	if s.unplanned, err = s.goals(); err != nil {
		return err
	}
	config := engine.Config{Driver: os.Getenv("HELM_DRIVER"), Concurrency: s.concurrency, Secrets: &s.secrets}
	if config.REST, s.context, err = s.kube.restConfig(); err != nil {
		return err
	}
	config.Context = s.context
	if s.engine, err = engine.New(config); err != nil {
		return err
	}
	if s.yes || s.printOnly || s.output.given || s.detailedExitCode || s.debug || !s.canShowUI() {
		return s.runScript(ctx)
	}
	return s.runUI(ctx)
}

// Plan implements tui.Planner.
func (s *session) Plan(ctx context.Context, only []plan.ID, progress func(plan.Event)) (tui.Proposal, error) {
	if only != nil {
		return s.plan(ctx, progress, slices.DeleteFunc(slices.Clone(s.current), func(g engine.Goal) bool { return !slices.Contains(only, g.ID()) })...)
	}
	goals := s.unplanned
	if s.unplanned = nil; goals == nil {
		var err error
		if goals, err = s.goals(); err != nil {
			return nil, err
		}
	}
	s.current = goals
	return s.plan(ctx, progress, goals...)
}

// PlanRevert implements tui.Planner.
func (s *session) PlanRevert(ctx context.Context, id plan.ID, progress func(plan.Event)) (tui.Proposal, error) {
	goal := s.current[slices.IndexFunc(s.current, func(g engine.Goal) bool { return g.ID() == id })]
	return s.plan(ctx, progress, engine.Goal{Release: goal.Release, Revert: true})
}

func (s *session) plan(ctx context.Context, progress func(plan.Event), goals ...engine.Goal) (tui.Proposal, error) {
	request := s.request
	request.Goals = goals
	proposal, err := s.engine.Plan(ctx, request, progress)
	if err != nil {
		return nil, err
	}
	return proposal, nil
}
