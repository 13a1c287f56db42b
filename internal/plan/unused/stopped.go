package unused

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// An Upgrade is a release's move from one chart to another.
type Upgrade struct {
	Old, New             Chart
	OldValues, NewValues map[string]any
	// MaxRenders bounds the renders of both charts together.
	MaxRenders int
}

// Suspects returns the keys that are worth a render: those that are set before and after, and that
// the new chart does not spell out. A key that it does is at worst behind a switch.
func Suspects(oldValues, newValues map[string]any, newText func() Text) []diff.Path {
	return slices.DeleteFunc(Keys(newValues), func(key diff.Path) bool {
		value, _ := key.In(newValues)
		_, setsNothing := value.(map[string]any)
		_, wasSet := key.In(oldValues)
		return setsNothing || !wasSet || newText().Names(key)
	})
}

// A search is the work on one Upgrade. A render beyond its budget fails, and a failure never speaks against a key.
type search struct {
	// left is negative once a render has been refused.
	left     int
	old, new trial
	// oldWithNew and newWithOld have the other chart's values. They are nil if those are the same.
	oldWithNew, newWithOld *trial
}

// Stopped returns those of the suspects that had an effect with the old chart and have none with
// the new, and how many of them the budget did not reach. In doubt, a key still works.
func (u Upgrade) Stopped(suspects []diff.Path) (stopped []diff.Path, unchecked int) {
	const finalRenders = 2
	s := &search{left: u.MaxRenders - finalRenders}
	s.old, s.new = s.trial(u.Old, u.OldValues), s.trial(u.New, u.NewValues)
	if !diff.Equal(u.OldValues, u.NewValues) {
		s.oldWithNew, s.newWithOld = new(s.trial(u.Old, u.NewValues)), new(s.trial(u.New, u.OldValues))
	}
	suspects = slices.DeleteFunc(slices.Clone(suspects), func(key diff.Path) bool {
		return diff.AnyContains(u.New.SwitchedOff, key)
	})
	// What the old chart spelt out, and the new does not, is the likeliest, and goes first.
	likely := slices.DeleteFunc(slices.Clone(suspects), func(key diff.Path) bool { return !u.Old.Text.Names(key) })
	others := s.notShown(slices.DeleteFunc(suspects, u.Old.Text.Names), markSplits)
	if len(likely)+len(others) == 0 || !s.old.here.renders() {
		return nil, 0
	}
	for _, group := range slices.Concat(subtrees(likely), subtrees(others)) {
		if len(group) > 1 && s.old.here.same(allAltered(u.OldValues, group)) {
			continue
		}
		for _, key := range group {
			if hasStopped := s.hasStopped(key); s.left < 0 {
				unchecked++
			} else if hasStopped {
				stopped = append(stopped, key)
			}
		}
	}
	s.left = finalRenders
	// Of two keys that each do the job, neither has an effect alone. And if the old chart
	// differs from itself, its differences have shown nothing.
	if len(stopped) > 0 && (!s.new.here.same(without(u.NewValues, stopped)) || !s.old.here.same(u.OldValues)) {
		return nil, unchecked
	}
	return stopped, unchecked
}

func (s *search) trial(c Chart, values map[string]any) trial {
	counted := func(render Render) Render {
		return func(values map[string]any) (string, bool) {
			if s.left--; s.left < 0 {
				return "", false
			}
			return render(values)
		}
	}
	c.Render, c.Elsewhere = counted(c.Render), counted(c.Elsewhere)
	return newTrial(c, values)
}

func (s *search) hasStopped(key diff.Path) bool {
	// Most keys that get here work, which the first render shows.
	first := s.new.variants(key)[:1]
	if !s.new.here.ignores(key, first) || !s.old.shows(key) || !s.new.ignoresBeyond(key, len(first)) {
		return false
	}
	if switches := s.new.switchesOver(key); len(switches) > 0 &&
		!s.new.switchedOn(switches).ignores(key, s.new.variants(key)[:plainVariants]) {
		return false
	}
	// It is not the chart's doing if another value, which changes with it, has put this one out of use.
	return s.oldWithNew == nil || s.oldWithNew.shows(key) ||
		s.newWithOld.here.ignores(key, s.newWithOld.variants(key)[:plainVariants])
}

// shows reports whether a variant of a key renders, and gives something else.
func (t trial) shows(key diff.Path) bool {
	return slices.ContainsFunc(t.variants(key), func(variant any) bool {
		return t.here.differs(with(t.here.values, key, variant))
	})
}

// markSplits is how often a group of marks is halved if the chart refuses it.
const markSplits = 3

// notShown clears many keys with one render. It marks each text, and adds a marked key to each
// map: a text whose mark comes out works, and so does all of a map that comes out whole.
func (s *search) notShown(keys []diff.Path, splits int) []diff.Path {
	if len(keys) < 2 {
		return keys
	}
	values, marks := s.new.here.values, make([][]string, len(keys))
	parents := map[string]string{}
	for i, key := range keys {
		value, _ := key.In(values)
		if text, _ := value.(string); text != "" {
			own := fmt.Sprintf("%s%dv", mark, i)
			values, marks[i] = with(values, key, text+own), append(marks[i], own)
		}
		if parent := key[:len(key)-1]; len(parent) > 0 {
			if parents[parent.String()] == "" {
				parents[parent.String()] = fmt.Sprintf("%s%dk", mark, i)
				values = with(values, parent.Child(parents[parent.String()]), value)
			}
			marks[i] = append(marks[i], parents[parent.String()])
		}
	}
	outcome, ok := s.new.Render(values)
	if half := len(keys) / 2; !ok && splits > 0 {
		return slices.Concat(s.notShown(keys[:half], splits-1), s.notShown(keys[half:], splits-1))
	}
	var rest []diff.Path
	for i, key := range keys {
		if !slices.ContainsFunc(marks[i], func(text string) bool { return strings.Contains(outcome, text) }) {
			rest = append(rest, key)
		}
	}
	return rest
}

// subtrees groups keys, which are in order, by their first two steps above the last.
func subtrees(keys []diff.Path) (groups [][]diff.Path) {
	root := func(key diff.Path) diff.Path { return key[:min(len(key)-1, 2)] }
	for i, key := range keys {
		if i == 0 || !root(key).Is(root(keys[i-1])) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], key)
	}
	return groups
}
