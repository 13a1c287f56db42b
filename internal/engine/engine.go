// Package engine gathers the facts that a plan is built from, and carries out
// what was approved of it. It never prints or prompts.
package engine

import (
	"context"
	"strings"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/mask"
)

// Config says which cluster an engine works on, and how.
type Config struct {
	REST *rest.Config
	// Context is the name under which the user knows the cluster.
	Context string
	// Driver is the value of HELM_DRIVER.
	Driver string
	// Concurrency is how many releases are planned or applied at once.
	Concurrency int
	// Secrets learns every secret that the engine meets.
	Secrets *mask.Set
}

// An Engine plans and applies releases in one cluster.
type Engine struct {
	config  Config
	cluster *cluster.Client
	store   *helm.Store
}

// New returns an engine. It makes no request.
func New(config Config) (*Engine, error) {
	client, err := cluster.New(config.REST)
	if err != nil {
		return nil, err
	}
	return newEngine(config, client)
}

func newEngine(config Config, client *cluster.Client) (*Engine, error) {
	store, err := helm.NewStore(client, config.Driver)
	if err != nil {
		return nil, err
	}
	return &Engine{config: config, cluster: client, store: store}, nil
}

// as returns an engine that acts as a service account, given as name or
// namespace/name, or e itself for none.
func (e *Engine) as(account, releaseNamespace string) (*Engine, error) {
	if account == "" {
		return e, nil
	}
	namespace, name, qualified := strings.Cut(account, "/")
	if !qualified {
		namespace, name = releaseNamespace, account
	}
	client, err := e.cluster.As(namespace, name)
	if err != nil {
		return nil, err
	}
	return newEngine(e.config, client)
}

// Context returns the name under which the user knows the cluster.
func (e *Engine) Context() string { return e.config.Context }

// A Goal is the state wanted for a release: the one that it describes, or with
// Revert an earlier revision's.
type Goal struct {
	manifest.Release
	Revert bool
	// RevertTo is that revision. 0 means the last earlier one that succeeded.
	RevertTo int

	// Expected says that the user takes the release to be installed.
	Expected bool

	// orphan marks a release that the manifest wrote and no longer lists.
	orphan bool
	// undoes is the job that the goal takes back, if any.
	undoes *job
}

// A Request asks for a plan.
type Request struct {
	Goals []Goal
	// Charts loads their charts.
	Charts *charts.Loader
	// Namespaces, Ownership and Commit are the manifest's. Commit is asked only for a
	// new revision of a chart.
	Namespaces map[string]manifest.Namespace
	Ownership  Ownership
	Commit     func() string

	// Redeploy upgrades releases that have not changed.
	Redeploy bool
	// Recover goes on from a revision that was left pending.
	Recover bool
	// NoPreflight makes no dry runs.
	NoPreflight bool
	// PlanOnly says that the user did not ask to apply.
	PlanOnly bool
	Allow    []plan.Allowance

	// undo is what the run made that the goals take back. They are applied in reverse.
	undo *plan.Footprint
}

// Plan compares the goals with the cluster. It writes nothing. progress is
// called by one goroutine at a time.
func (e *Engine) Plan(ctx context.Context, request Request, progress func(plan.Event)) (*Proposal, error) {
	planners, failure := e.survey(ctx, &request, serialized(progress))
	if planners == nil && failure != nil {
		return nil, failure
	}
	facts := make([]*plan.Facts, len(planners))
	for i, p := range planners {
		facts[i] = p.finish()
		facts[i].Teach(e.config.Secrets)
	}
	if failure != nil {
		return nil, e.config.Secrets.Error(failure)
	}
	if err := predictLosses(ctx, planners, facts, request.undo); err != nil {
		return nil, e.config.Secrets.Error(err)
	}
	proposal := e.propose(plan.Build(e.config.Context, facts, e.config.Secrets), planners)
	proposal.reverse, proposal.planners = request.undo != nil, planners
	return proposal, nil
}

func serialized(emit func(plan.Event)) func(plan.Event) {
	var mu sync.Mutex
	return func(event plan.Event) {
		mu.Lock()
		defer mu.Unlock()
		emit(event)
	}
}
