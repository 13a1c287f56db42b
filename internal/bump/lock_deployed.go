package bump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/bounded"
	"github.com/kubectlrelease/kubectl-release/internal/engine"
	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// A first lock needs no cluster, so it waits only a little for one to answer, and then for its records.
const contactTimeout, readTimeout = 3 * time.Second, 20 * time.Second

// inReach reports whether the member's cluster is one that the command line allows.
func (s *Workspace) inReach(m member) bool {
	return m.Chart.Remote() && s.source.CheckContext(m.context) == nil
}

// withDeployed returns the members with their deployed versions. Beside an error it has those that are known.
func (s *Workspace) withDeployed(ctx context.Context, members []member) ([]member, error) {
	return parallel.Map(members, func(m member) (member, error) {
		if !s.inReach(m) {
			return m, nil
		}
		found, err := s.deployed(ctx, m.context, []release.ID{m.ID})
		if found[0].Name == charts.RequestFor(m.Spec, release.Reader{}).ChartName() {
			m.deployed = found[0].Version
		}
		return m, err
	})
}

// withDeployedIfReachable is withDeployed for the members whose clusters answer at once.
func (s *Workspace) withDeployedIfReachable(ctx context.Context, members []member) ([]member, error) {
	return parallel.Map(members, func(m member) (member, error) {
		if !s.inReach(m) {
			return m, nil
		}
		connect := func() (*engine.Engine, error) { return s.cluster(ctx, m.context) }
		_, err := bounded.Within(ctx, contactTimeout, "the cluster", connect)
		if _, none := errors.AsType[noCluster](err); none {
			return m, nil
		} else if err != nil {
			return m, err
		}
		found, err := bounded.Within(ctx, readTimeout, "the cluster", func() ([]member, error) {
			return s.withDeployed(ctx, []member{m})
		})
		if err != nil {
			return m, err
		}
		return found[0], nil
	})
}

func (m member) fits() bool { return versions.Fits(m.Version, m.deployed, m.Devel) }

// atDeployed returns the entries with ones that ask for the deployed versions. Where releases share an
// entry, the newest decides, so that none is downgraded.
func atDeployed(entries []charts.LockEntry, members []member) []charts.LockEntry {
	newest := map[charts.LockKey]string{}
	for _, m := range members {
		request := charts.RequestFor(m.Spec, release.Reader{})
		_, fixed := request.Fixed()
		if key := request.LockKey(); m.fits() && !fixed && (newest[key] == "" || versions.IsNewer(m.deployed, newest[key])) {
			newest[key] = m.deployed
		}
	}
	for key, version := range newest {
		entries = askingFor(entries, key.At(version))
	}
	return entries
}

// warnOfDeployed tells of each release that the lock pins at another version than is deployed.
// tried says that the members have their deployed versions, and that those were asked for.
func (s *Workspace) warnOfDeployed(ctx context.Context, members []member, entries []charts.LockEntry, tried bool) {
	if !tried {
		var err error
		if members, err = s.withDeployedIfReachable(ctx, members); err != nil {
			s.source.Warn("the lock was not compared with all that is deployed: " + s.masked(err))
		}
	}
	lock := charts.LearningLock("", entries)
	for _, m := range members {
		entry, _ := lock.Find(keyOf(m.Spec))
		if m.deployed == "" || versions.Between(m.deployed, entry.Version) == 0 {
			continue
		}
		// Environments may be variants of one release in one cluster, of which only one is deployed.
		otherVariant := slices.ContainsFunc(members, func(o member) bool {
			return o.ID == m.ID && o.deployed == m.deployed && o.fits()
		})
		warning := fmt.Sprintf("%s has %s deployed, and the lock pins %s", m.ID, m.deployed, entry.Version)
		switch {
		case m.fits() && !tried:
			s.source.Warn(warning + "; to pin what is deployed, run " + s.source.Command + " lock --deployed")
		case m.fits():
			s.source.Warn(warning + ", since releases with the same chart and range share an entry")
		case !otherVariant:
			s.source.Warn(warning + ", since the files ask for " + cmp.Or(m.Version, "no pre-release"))
		}
	}
}
