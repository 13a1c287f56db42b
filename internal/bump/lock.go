package bump

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/atomicfile"
	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/pins"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/source"
)

// A LockRequest says which charts to pin anew, and at what. The others keep their entries.
type LockRequest struct {
	// Names are releases. Without any, all are meant.
	Names            []string
	Latest, Deployed bool
}

// A member is a release in one environment, which the lock is to cover.
type member struct {
	release.Spec
	// context is the one that the files name for it.
	context string
	// deployed is the version of its chart that is in that cluster, if any.
	deployed string
}

// Lock writes the lock file, and returns its entries.
func (s *Workspace) Lock(ctx context.Context, request LockRequest) ([]charts.LockEntry, error) {
	path := s.source.LockPath()
	old, err := charts.ReadLock(path)
	first := old == nil && err == nil
	anew := len(request.Names) == 0 && (request.Latest || request.Deployed)
	if anew && errors.Is(err, charts.ErrDamagedLock) {
		err = nil
	}
	if err != nil {
		return nil, err
	}
	if first && len(request.Names) > 0 {
		return nil, fmt.Errorf("there is no %s yet, and it must cover every release; run lock without names first", path)
	}
	deciding := old.Entries()
	members, err := s.members(request.Names)
	switch {
	case err != nil:
		return nil, err
	case request.Latest:
		deciding, s.charts.Latest = nil, true
	case request.Deployed:
		if members, err = s.withDeployed(ctx, members); err != nil {
			return nil, s.source.Secrets.Error(fmt.Errorf("--deployed needs the cluster of each environment: %w", err))
		}
		deciding = atDeployed(deciding, members)
	}
	learning := charts.LearningLock(path, deciding)
	if err := s.load(ctx, learning, members); err != nil {
		return nil, err
	}
	entries := learning.Used()
	if len(request.Names) > 0 {
		if entries, err = s.withOthers(ctx, old, entries, members); err != nil {
			return nil, err
		}
	}
	if err := writeLock(path, entries); err != nil {
		return nil, err
	}
	if first || request.Deployed {
		s.warnOfDeployed(ctx, members, learning.Used(), request.Deployed)
	}
	return entries, nil
}

// members returns the named releases that have a chart, in every environment.
func (s *Workspace) members(names []string) (members []member, _ error) {
	mode := source.Mode{OnLeftOut: func(string) {}} // Most variables have no bearing on a chart's version.
	err := s.source.EachChoice(mode, names, func(m *manifest.Manifest, _ string, chosen []manifest.Release) error {
		for _, r := range chosen {
			switch spec := r.Spec(); {
			case spec.Absent:
			case r.Pin().Fault != "":
				return errors.New(r.Pin().Fault)
			case spec.Chart.Given():
				members = append(members, member{Spec: spec, context: m.Context})
			}
		}
		return nil
	})
	return members, err
}

// load lets a lock learn the charts of the members. It reports each fault once.
func (s *Workspace) load(ctx context.Context, lock *charts.Lock, members []member) error {
	var faults []error
	for _, m := range members {
		if _, err := s.charts.With(lock).Load(s.request(ctx, m.context, m.Spec)); err != nil {
			err = fmt.Errorf("%s: %w", m.ID, err)
			if !slices.ContainsFunc(faults, func(earlier error) bool { return earlier.Error() == err.Error() }) {
				faults = append(faults, err)
			}
		}
	}
	return s.source.Secrets.Error(errors.Join(faults...))
}

// withOthers adds the entries of the releases that were not named, and warns of those that move all the same.
func (s *Workspace) withOthers(
	ctx context.Context, old *charts.Lock, learnt []charts.LockEntry, named []member,
) ([]charts.LockEntry, error) {
	survey, err := pins.Read(s.source)
	if err != nil {
		return nil, err
	}
	for _, entry := range learnt {
		was, found := old.Find(entry.Key())
		for _, p := range survey.Pins {
			isNamed := slices.ContainsFunc(named, func(m member) bool { return m.ID == p.Release })
			if found && was.Version != entry.Version && p.Enabled && !isNamed && keyOf(p.Spec) == entry.Key() {
				s.source.Warn(fmt.Sprintf("%s has the same chart and range, and so moves from %s to %s too",
					p.Release.Name, was.Version, entry.Version))
			}
		}
	}
	return s.merged(ctx, old.Entries(), learnt, survey.Pins, func(e charts.LockEntry) bool {
		sameChart := func(other charts.LockEntry) bool { return other.Chart == e.Chart }
		return survey.Unread == nil && slices.ContainsFunc(learnt, sameChart)
	}), nil
}

func writeLock(path string, entries []charts.LockEntry) error {
	old, readErr := os.ReadFile(path)
	content, err := formatLike(old, entries)
	switch {
	case err != nil:
		return err
	case readErr != nil: // There is none yet.
		return atomicfile.Write(path, content, 0o644)
	default:
		return atomicfile.Replace(path, content)
	}
}

// formatLike returns the content of a lock file, with the line ends that a checkout has given the old one.
func formatLike(old []byte, entries []charts.LockEntry) ([]byte, error) {
	content, err := charts.FormatLock(entries)
	if bytes.Contains(old, []byte("\r\n")) {
		content = bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
	}
	return content, err
}
