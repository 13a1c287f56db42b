package unused

import (
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A Key is one that has no effect while the other values stay as they are.
type Key struct {
	Path diff.Path
	// Needs are switches that are off, and with which it has one.
	Needs []diff.Path
	// Named says that a template spells it out, so that something else may put it to use.
	Named bool
}

// All tries each key of the values by itself, whatever that costs. Those that it returns can be left out together.
func All(c Chart, values map[string]any) ([]Key, error) {
	t := newTrial(c, values)
	if !t.here.same(values) {
		return nil, errors.New("two renders of the same values differ, so the effect of one value cannot be told")
	}
	keys := Keys(values)
	found := make([]*Key, len(keys))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, key := range keys {
		group.Go(func() error {
			return parallel.Guarded(func() error {
				if t.ignoresBeyond(key, 0) {
					found[i] = &Key{Path: key, Needs: t.needs(key), Named: t.Text.Names(key)}
				}
				return nil
			})
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var unused []Key
	for _, key := range found {
		if key != nil {
			unused = append(unused, *key)
		}
	}
	return t.together(values, unused), nil
}

// needs returns the switches without which a key has no effect.
func (t trial) needs(key diff.Path) []diff.Path {
	works := func(switches []diff.Path) bool {
		if len(switches) == 0 {
			return false
		}
		on := t.switchedOn(switches)
		return on.renders() && !on.ignores(key, t.variants(key)[:plainVariants])
	}
	needed := t.switchesOver(key)
	if !works(needed) {
		return nil
	}
	for i := len(needed) - 1; i >= 0; i-- {
		if fewer := slices.Concat(needed[:i], needed[i+1:]); works(fewer) {
			needed = fewer
		}
	}
	return needed
}

// together returns those of the keys that can be left out of rest at once. Of two keys
// that each do the job, neither has an effect alone, and one must stay.
func (t trial) together(rest map[string]any, keys []Key) []Key {
	left := without(rest, pathsOf(keys))
	switch {
	case len(keys) == 0 || t.here.same(left) && t.Valid(left):
		return keys
	case len(keys) == 1:
		return nil
	}
	first := t.together(rest, keys[:len(keys)/2])
	return slices.Concat(first, t.together(without(rest, pathsOf(first)), keys[len(keys)/2:]))
}

func pathsOf(keys []Key) []diff.Path {
	paths := make([]diff.Path, len(keys))
	for i, key := range keys {
		paths[i] = key.Path
	}
	return paths
}
