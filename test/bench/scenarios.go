package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

var scenarios = []struct {
	name string
	run  func(*bench, context.Context) error
}{
	{"plan", (*bench).plans}, {"adopted", (*bench).adopted}, {"apply", (*bench).applies},
	{"scale", (*bench).scale}, {"history", (*bench).history}, {"index", (*bench).index}, {"browse", (*bench).browse},
}

const (
	latency = 50 * time.Millisecond
	// quickRuns multiplies the runs of commands that take well under a second.
	quickRuns = 5
)

func (b *bench) oldAndNew() (old, upgraded manifests, err error) {
	old, oldErr := b.manifests(b.charts.releases(oldSide)...)
	upgraded, newErr := b.manifests(b.charts.releases(newSide)...)
	return old, upgraded, errors.Join(oldErr, newErr)
}

func (s site) comparePlans(ctx context.Context, work string, verdict *regexp.Regexp, m manifests) error {
	return s.compare(ctx, work, verdict, s.runs, append([]command{s.ours("plan", m)}, s.peerPlans(m)...)...)
}

func (s site) comparePlansOfOne(ctx context.Context, work string, runs int, r release) error {
	m, err := s.manifests(r)
	if err != nil {
		return err
	}
	return s.compare(ctx, work, unchanged, runs, append([]command{s.ours("plan", m)}, s.peerPlansOne(r)...)...)
}

func (b *bench) plans(ctx context.Context) error {
	old, upgraded, err := b.oldAndNew()
	if err != nil {
		return err
	}
	plans := func(s site, suffix string) error {
		// The small one comes first, and so fills the peer's cache of discovery.
		small := b.charts.release(oldSide, b.charts.small)
		if err := s.comparePlansOfOne(ctx, "One small release"+suffix, b.runs*quickRuns, small); err != nil {
			return err
		}
		if err := s.comparePlans(ctx, "Plan, nothing changed"+suffix, unchanged, old); err != nil {
			return err
		}
		return s.comparePlans(ctx, "Plan of the upgrade"+suffix, upgrades, upgraded)
	}
	return b.onFreshCluster(ctx, func(s site) error {
		if err := s.install(ctx, b.ours("apply", old, "--yes")); err != nil {
			return err
		}
		if err := errors.Join(plans(s, ""), s.firstFrames(ctx, old)); err != nil {
			return err
		}
		far, closeLink, err := s.afar(latency)
		if err != nil {
			return err
		}
		defer closeLink()
		return plans(far, fmt.Sprintf(", %d ms away", latency.Milliseconds()))
	})
}

// adopted plans releases that have no stamp, and so must be rendered.
func (b *bench) adopted(ctx context.Context) error {
	old, _, err := b.oldAndNew()
	if err != nil {
		return err
	}
	return b.onFreshCluster(ctx, func(s site) error {
		if err := s.install(ctx, b.helmfileCommand("sync", old)); err != nil {
			return err
		}
		return s.compare(ctx, "Plan, nothing changed, from the helmfile and installed by Helm", unchanged, b.runs,
			b.ours("plan", manifests{ours: old.peer}), b.peerPlans(old)[0])
	})
}

// applies gives each run a cluster of its own, so that all start from one state.
func (b *bench) applies(ctx context.Context) error {
	old, upgraded, err := b.oldAndNew()
	if err != nil {
		return err
	}
	r := row{work: "Apply of the upgrade", columns: make([]samples, 2)}
	for range b.runs {
		for i, c := range []command{b.ours("apply", upgraded, "--yes"), b.peerApply(upgraded)} {
			if err := b.onFreshCluster(ctx, func(s site) error {
				if err := s.install(ctx, b.ours("apply", old, "--yes")); err != nil {
					return err
				}
				// This fills the peer's cache of discovery.
				if err := s.do(ctx, b.peerPlansOne(b.charts.release(oldSide, b.charts.small))[0]); err != nil {
					return err
				}
				got, err := s.time(ctx, c)
				r.columns[i] = append(r.columns[i], got)
				return err
			}); err != nil {
				return err
			}
		}
	}
	return r.print()
}

// scale uses generated charts, since most public ones fit in a cluster only once.
func (b *bench) scale(ctx context.Context) error {
	dir := filepath.Join(b.dir, "scale")
	if err := generateCharts(dir); err != nil {
		return err
	}
	set, err := readChartSet(dir, "")
	if err != nil {
		return err
	}
	var releases []release
	for n := range 1000 {
		r := set.release(oldSide, set.small)
		r.Name, r.Namespace = "app-"+strconv.Itoa(n), "team-"+strconv.Itoa(n/5)
		releases = append(releases, r)
	}
	few, fewErr := b.manifests(releases[:len(releases)/10]...)
	many, manyErr := b.manifests(releases...)
	if err := errors.Join(fewErr, manyErr); err != nil {
		return err
	}
	return b.onFreshCluster(ctx, func(s site) error {
		if err := s.install(ctx, b.ours("apply", many, "--yes")); err != nil {
			return err
		}
		return s.compare(ctx, "100 small releases, against our 1,000", unchanged, b.runs,
			b.ours("plan", few), b.ours("plan", many))
	})
}
