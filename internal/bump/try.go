package bump

import (
	"context"
	"errors"
	"fmt"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/source"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// Offer returns the versions that are newer than the one which a plan of the files takes.
func (s *Workspace) Offer(ctx context.Context, id release.ID) (offer versions.Offer, err error) {
	defer func() { err = s.source.Secrets.Error(err) }()
	m, err := s.source.Read(source.Mode{Isolate: true})
	if err != nil {
		return offer, err
	}
	r, err := m.Find(id.String())
	if err != nil {
		return offer, err
	}
	if spec := r.Spec(); spec.Absent || !spec.Chart.Given() && r.Pin().Fault == "" {
		return offer, errors.New("it is to have no chart")
	}
	lock, err := charts.ReadLock(s.source.LockPath())
	if err != nil {
		return offer, err
	}
	w := s.want(ctx, m.Context, r.Pin(), r.Spec(), lock)
	switch _, fixed := w.request.Fixed(); {
	case w.err != nil:
		return offer, w.err
	case w.unlisted != "":
		return offer, fmt.Errorf("its chart is %s", w.unlisted)
	case fixed:
		return offer, errors.New("the address of its chart names a tag or a digest")
	}
	deployed := make([]release.ChartVersion, 1)
	if w.held == "" && !s.source.Latest {
		if deployed, err = s.deployed(ctx, m.Context, []release.ID{id}); err != nil {
			return offer, err
		}
	}
	offer = versions.Offer{
		Chart: w.request.ChartName(), Wanted: w.planned(deployed[0]), Deprecated: w.catalog.Deprecated,
	}
	if offer.Wanted == "" {
		return offer, w.noMatch()
	}
	offer.Newer = w.catalog.Versions.After(offer.Wanted, w.request.Devel)
	return offer, nil
}

// Try makes a request plan other versions than the files and their lock give.
func Try(request *planner.Request, trials []versions.Trial) {
	for _, trial := range trials {
		for i := range request.Goals {
			if goal := &request.Goals[i]; goal.ID == trial.ID {
				goal.Version = trial.Version
				request.Charts.Lock = request.Charts.Lock.Admitting(keyOf(goal.Spec).At(trial.Version))
			}
		}
	}
}

// Keep proposes writing a tried version into the files. Its change says in which environments that counts.
func (s *Workspace) Keep(ctx context.Context, trial versions.Trial) (versions.Change, func() error, error) {
	proposal, err := s.Propose(ctx,
		Request{Names: []string{trial.ID.String()}, Target: Target{Version: trial.Version}, AnyEnvironment: true})
	if err != nil {
		return versions.Change{}, nil, err
	}
	change := proposal.Changes[0]
	if change.Error != "" {
		err = errors.New(change.Error)
	}
	return change, proposal.Write, err
}
