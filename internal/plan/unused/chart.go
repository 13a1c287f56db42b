// Package unused finds the values that have no effect, by changing them and rendering again.
package unused

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// A Render returns all that a chart makes of values, or false if it fails. Chance has no part in it.
type Render func(values map[string]any) (outcome string, ok bool)

// A Chart is one that can be rendered at will.
type Chart struct {
	Render Render
	// Elsewhere renders for another occasion and another cluster, on which other values may count.
	Elsewhere Render
	// Valid reports whether the chart's schemas accept values.
	Valid    func(values map[string]any) bool
	Defaults map[string]any
	Text     Text
	// SwitchedOff are the keys of the subcharts that are not in use.
	SwitchedOff []diff.Path
}

// Keys returns the paths of the values, in order. A list is one value, as it is to Helm.
func Keys(values map[string]any) []diff.Path { return keysBelow(nil, values) }

func keysBelow(path diff.Path, values map[string]any) (keys []diff.Path) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if fields, _ := values[name].(map[string]any); len(fields) > 0 {
			keys = append(keys, keysBelow(path.Child(name), fields)...)
		} else {
			keys = append(keys, path.Child(name))
		}
	}
	return keys
}

// A baseline is a render that others are compared with. It is made when first needed.
type baseline struct {
	render  Render
	values  map[string]any
	outcome func() (string, bool)
}

func newBaseline(render Render, values map[string]any) baseline {
	return baseline{render, values, sync.OnceValues(func() (string, bool) { return render(values) })}
}

func (b baseline) renders() bool {
	_, ok := b.outcome()
	return ok
}

// same reports whether other values render, and give the same.
func (b baseline) same(other map[string]any) bool {
	want, ok := b.outcome()
	if !ok {
		return false
	}
	got, ok := b.render(other)
	return ok && got == want
}

// differs reports whether other values render, and give something else.
func (b baseline) differs(other map[string]any) bool {
	want, ok := b.outcome()
	if !ok {
		return false
	}
	got, ok := b.render(other)
	return ok && got != want
}

// ignores reports whether none of the variants of a key changes anything.
func (b baseline) ignores(key diff.Path, variants []any) bool {
	return !slices.ContainsFunc(variants, func(variant any) bool { return !b.same(with(b.values, key, variant)) })
}

// A trial asks what a chart makes of one set of values.
type trial struct {
	Chart
	here, elsewhere baseline
}

func newTrial(c Chart, values map[string]any) trial {
	return trial{c, newBaseline(c.Render, values), newBaseline(c.Elsewhere, values)}
}

func (t trial) variants(key diff.Path) []any {
	value, _ := key.In(t.here.values)
	return variantsOf(value, t.Text.comparedWith(key))
}

// ignoresBeyond reports whether a key has no effect, given that its first variants had none.
// To fail a render or a schema is an effect.
func (t trial) ignoresBeyond(key diff.Path, tried int) bool {
	variants := t.variants(key)
	invalid := func(variant any) bool { return !t.Valid(with(t.here.values, key, variant)) }
	return t.here.ignores(key, variants[tried:]) && !slices.ContainsFunc(variants[:plainVariants], invalid) &&
		(!t.elsewhere.renders() || t.elsewhere.ignores(key, variants[:plainVariants]))
}

// switchesOver returns the switches that are off in the maps that hold a key.
func (t trial) switchesOver(key diff.Path) (switches []diff.Path) {
	for depth := range key {
		parent := key[:depth]
		defaults, _ := parent.In(t.Defaults)
		values, _ := parent.In(t.here.values)
		fields := map[string]any{}
		for _, layer := range []any{defaults, values} {
			layer, _ := layer.(map[string]any)
			maps.Copy(fields, layer)
		}
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if at := parent.Child(name); fields[name] == false && isSwitch(name, depth) && !at.Is(key) {
				switches = append(switches, at)
			}
		}
	}
	return switches
}

func isSwitch(name string, depth int) bool {
	name = strings.ToLower(name)
	// At the top, enableThis is one of many, and about something else than its neighbours.
	return slices.Contains([]string{"enabled", "enable", "create", "install", "deploy"}, name) ||
		depth > 0 && (strings.HasPrefix(name, "enable") || strings.HasSuffix(name, "enabled"))
}

// switchedOn returns the baseline with switches turned on.
func (t trial) switchedOn(switches []diff.Path) baseline {
	values := t.here.values
	for _, at := range switches {
		values = with(values, at, true)
	}
	return newBaseline(t.Render, values)
}
