// Package engine runs plans: it applies them in order, plans what they deferred, and takes
// them back. It also reads releases for the commands that change nothing.
package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/kubectlrelease/kubectl-release/internal/engine/cluster"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planfile"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/engine/target"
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
	cluster     *target.Cluster
	concurrency int
	// unfinished holds, as its keys, the runs that stand between two rounds.
	unfinished *sync.Map
}

// New returns an engine. It makes no request.
func New(config Config) (*Engine, error) {
	client, err := cluster.New(config.REST)
	if err != nil {
		return nil, err
	}
	c, err := target.Cluster{Context: config.Context, Driver: config.Driver, Secrets: config.Secrets}.Connected(client)
	return &Engine{cluster: c, concurrency: config.Concurrency, unfinished: &sync.Map{}}, err
}

// Cluster returns the one that the engine works on.
func (e *Engine) Cluster() *target.Cluster { return e.cluster }

// Apart returns an engine for the same cluster that learns its secrets apart.
func (e *Engine) Apart() *Engine {
	apart := *e
	apart.cluster = e.cluster.Apart()
	return &apart
}

func (e *Engine) plan(ctx context.Context, r planner.Request, progress func(plan.Event)) (*planner.Proposal, error) {
	r.Concurrency = e.concurrency
	return planner.Plan(ctx, e.cluster, r, serialized(progress))
}

// ErrOtherCluster reports a saved plan that was made for another cluster.
var ErrOtherCluster = errors.New("the plan is stale: it was made for another cluster")

func (e *Engine) open(ctx context.Context, saved *planfile.File) (*planner.Proposal, error) {
	if err := e.cluster.Discover(ctx); err != nil {
		return nil, err
	}
	identity, err := e.cluster.Identity(ctx)
	if err != nil {
		return nil, err
	}
	if !saved.Cluster.Is(identity) {
		return nil, fmt.Errorf("%w, at %s in context %s", ErrOtherCluster, saved.Cluster.Host, saved.Plan.Context)
	}
	e.cluster.Secrets.Import(saved.Secrets)
	return &planner.Proposal{Plan: saved.Plan, Work: saved.Work}, nil
}

func serialized(emit func(plan.Event)) func(plan.Event) {
	var mu sync.Mutex
	return func(event plan.Event) {
		mu.Lock()
		defer mu.Unlock()
		emit(event)
	}
}
