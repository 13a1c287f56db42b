package bump

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/atomicfile"
	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/pins"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/source"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// A Request says which releases to bump, and how far.
type Request struct {
	Names []string
	Target
	// AnyEnvironment lets a release change wherever it has its version from the same place. Otherwise it
	// does so only in the environments that are built on the chosen one.
	AnyEnvironment bool
}

// A Proposal is a bump that has been proved, and not yet written.
type Proposal struct {
	Changes []versions.Change

	draft *pins.Draft
	lock  []atomicfile.Edit
}

// Write writes all of the changes, or none.
func (p *Proposal) Write() error { return p.draft.Write(p.lock...) }

// A bumper works out one proposal.
type bumper struct {
	*Workspace
	Request
	*pins.Survey
	lock *charts.Lock
	// readings has the files in each environment that releases were chosen from.
	readings map[string]*manifest.Manifest
	moves    []*move
}

// Propose works out a bump. What cannot be done for one release does not keep the others back.
func (s *Workspace) Propose(ctx context.Context, request Request) (_ *Proposal, err error) {
	b := &bumper{Workspace: s, Request: request, readings: map[string]*manifest.Manifest{}}
	lockContent, _ := os.ReadFile(s.source.LockPath()) // ReadLock reports what is wrong.
	if b.lock, err = charts.ReadLock(s.source.LockPath()); err != nil {
		return nil, err
	}
	if b.Survey, err = pins.Read(s.source); err != nil {
		return nil, err
	}
	chosen, err := b.choose()
	if err != nil {
		return nil, err
	}
	if b.moves, err = parallel.Map(chosen, func(i int) (*move, error) {
		p := &b.Pins[i]
		m := &move{pin: i, want: s.want(ctx, b.readings[p.Environment].Context, p.Pin, p.Spec, b.lock)}
		m.err = m.decide(request.Target, b.lock != nil)
		return m, ctx.Err()
	}); err != nil {
		return nil, err
	}
	draft, entries, err := b.settle(ctx)
	if err != nil {
		return nil, s.source.Secrets.Error(err)
	}
	proposal := &Proposal{Changes: b.changes(draft), draft: draft}
	if !slices.Equal(entries, charts.SortEntries(b.lock.Entries())) {
		proposal.lock = []atomicfile.Edit{{Path: s.source.LockPath(), Old: lockContent}}
		proposal.lock[0].New, err = formatLike(lockContent, entries)
	}
	return proposal, err
}

// choose returns the pins that are meant: those of the chosen environment, or of all if the files need one
// and none is chosen.
func (b *bumper) choose() (chosen []int, _ error) {
	environments := []string{b.Chosen}
	if !slices.Contains(b.Environments, b.Chosen) {
		environments = b.Environments
	}
	var unmatched error
	for _, environment := range environments {
		m, err := b.Source(environment).Read(source.ForVersions)
		if err != nil {
			return nil, err
		}
		b.readings[environment] = m
		releases, err := m.Select(b.Names, b.source.Selector)
		if unmatched = cmp.Or(unmatched, err); err != nil && len(environments) > 1 {
			releases, err = m.Matching(b.Names, b.source.Selector)
		}
		if err != nil {
			return nil, err
		}
		for _, r := range releases {
			i := slices.IndexFunc(b.Pins, func(p source.Pinned) bool { return p.Environment == environment && p.Pin == r.Pin() })
			if i < 0 && len(b.Names) > 0 && len(environments) == 1 {
				return nil, fmt.Errorf("%s has no chart, or is to be absent", r.Name)
			}
			if i >= 0 && (len(b.Names) > 0 || b.meantUnnamed(&b.Pins[i])) {
				chosen = append(chosen, i)
			}
		}
	}
	for _, name := range b.Names {
		if !slices.ContainsFunc(chosen, func(i int) bool {
			return b.Pins[i].Release.Name == name || b.Pins[i].Release.String() == name
		}) && unmatched != nil {
			return nil, unmatched
		}
	}
	if chosen == nil {
		return nil, unmatched
	}
	return chosen, nil
}

// meantUnnamed reports whether a release is in the namespace of -n, if any, and may have other versions.
func (b *bumper) meantUnnamed(p *source.Pinned) bool {
	inNamespace := b.source.Namespace == "" || b.source.Namespace == p.Release.Namespace
	request := charts.RequestFor(p.Spec, release.Reader{})
	return inNamespace && (request.Listed() || p.Fault != "")
}

// mayFollow reports whether a pin is the same release's in an environment that is built on the leader's.
func (b *bumper) mayFollow(leader, other int) bool {
	base := b.Pins[leader].Environment
	var extends func(name string) bool
	extends = func(name string) bool {
		return name == base || slices.ContainsFunc(b.readings[base].Environments[name].Extends,
			func(below manifest.Located) bool { return extends(below.Text) })
	}
	// An environment that could not be read, as one in a cycle, has no pins.
	return b.Same(leader, other) && (b.AnyEnvironment || b.Chosen == b.Base || extends(b.Pins[other].Environment))
}

// settle drops moves until the rest can be made together, since one may be allowed only beside another.
func (b *bumper) settle(ctx context.Context) (*pins.Draft, []charts.LockEntry, error) {
	for {
		wishes, active := map[int]string{}, b.active()
		for _, m := range active {
			if m.rewrites() {
				wishes[m.pin] = m.text
			}
		}
		draft, err := b.Draft(wishes, b.mayFollow)
		if err != nil {
			return nil, nil, err
		}
		for _, m := range active {
			m.err = draft.Refused[m.pin]
			if shared, is := errors.AsType[*pins.SharedError](m.err); is {
				m.err = b.sharedError(m, shared.At+" gives the version of", "give it a version of its own", shared.With)
			}
		}
		if len(draft.Refused) > 0 {
			continue
		}
		if entries, err := b.relock(ctx, draft); err != nil || len(b.active()) == len(active) {
			return draft, entries, err
		}
	}
}

func (b *bumper) active() []*move {
	return slices.DeleteFunc(slices.Clone(b.moves), func(m *move) bool { return !m.active() })
}

// followers returns the pins that a move may take along, and does.
func (b *bumper) followers(m *move, draft *pins.Draft) []int {
	along := map[int]bool{}
	for _, i := range draft.Followers[m.pin] {
		along[i] = true
	}
	for i, p := range draft.Pins {
		if m.locked && keyOf(p.Spec) == keyOf(draft.Pins[m.pin].Spec) && b.mayFollow(m.pin, i) &&
			b.locked(&b.Pins[i]) != m.to {
			along[i] = true
		}
	}
	return slices.Sorted(maps.Keys(along))
}
