package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

const (
	// maxOpenMoves is how many items may move before they are folded.
	maxOpenMoves = 3
	// maxHintWidth is the room for describing an item, and maxHintValue that for one of its values.
	maxHintWidth = 100
	maxHintValue = 60
	// maxNamedItems is how many items a path names before it numbers them.
	maxNamedItems = 3
)

// A move is an item that changes places with others.
type move struct {
	diff.Pair
	step diff.Step
	item any
}

// moveRows says where items go. Order matters in some lists, such as routes.
func moveRows(p part) []Row {
	rows := make([]Row, len(p.moves))
	for i, m := range p.moves {
		label := stepLabel(m.step)
		if m.step.Key == "" {
			label = "- {" + describeItem(m.item, m.item) + "}"
		}
		rows[i] = Marked(opMarks[diff.OpChange], Changed.Of(label))
		rows[i].Note = Faint.Sprintf("moved from item %d to %d", m.From, m.To)
	}
	if len(rows) <= maxOpenMoves {
		return rows
	}
	fold := gap(0, Count(len(rows), "item")+" moved", rows)
	fold.Mark = opMarks[diff.OpChange]
	return []Row{fold}
}

// describeItem tells an item without a name of its own by the fields that it keeps.
func describeItem(from, to any) string {
	before, _ := from.(map[string]any)
	after, _ := to.(map[string]any)
	name, _ := diff.NameOf(to)
	var texts []string
	for _, key := range nameFirst(after, name) {
		if old, had := before[key]; !had || !diff.Equal(old, after[key]) {
			continue
		}
		if text, ok := briefValue(after[key]); ok {
			texts = append(texts, scalarText(key)+": "+text)
			if key == name {
				break
			}
		}
	}
	return ansi.Truncate(Plain.Of(strings.Join(texts, ", ")).Text, maxHintWidth, "…")
}

// briefValue spells a scalar or a list of them, and cuts it short.
func briefValue(value any) (text string, ok bool) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	items, ok := flowItems(list)
	text = ansi.Truncate(Plain.Of(strings.Join(items, ", ")).Text, maxHintValue, "…")
	if isList {
		text = "[" + text + "]"
	}
	return text, ok
}

// mergeRepeats shows once a change that several items of a list have in the same place.
func mergeRepeats(parts []part) []part {
	var merged []part
	places := map[string]int{}
	for _, p := range parts {
		first := firstItem(p.parent())
		if first < 0 || p.moves != nil {
			merged = append(merged, p)
			continue
		}
		key := fmt.Sprintf("%q %q %s %q %q %q", p.Path[:first], p.Path[first+1:], p.Op, p.remark,
			yamlLines("", p.From, false), yamlLines("", p.To, false))
		at, repeats := places[key]
		if !repeats {
			places[key] = len(merged)
			merged = append(merged, p)
			continue
		}
		merged[at].alsoAt = append(merged[at].alsoAt, p.Path[first])
		if merged[at].hint != p.hint {
			merged[at].hint = ""
		}
	}
	// What several share comes before the items, so that it does not part their own changes.
	rank := func(p part) int {
		switch {
		case len(p.parent()) == 0:
			return 0
		case p.alsoAt != nil:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(merged, func(a, b part) int { return rank(a) - rank(b) })
	return merged
}

// itemsText spells several items of a list, as in "name=a, b" or "0-3, 7".
func itemsText(steps []diff.Step) string {
	var texts []string
	key := steps[0].Key
	if key != "" && len(steps) <= maxNamedItems &&
		!slices.ContainsFunc(steps, func(step diff.Step) bool { return step.Key != key }) {
		for _, step := range steps {
			texts = append(texts, step.Name)
		}
		return key + "=" + strings.Join(texts, ", ")
	}
	for len(steps) > 0 {
		n := 1
		for n < len(steps) && steps[n].Index == steps[0].Index+n {
			n++
		}
		text := strconv.Itoa(steps[0].Index)
		if n > 1 {
			text += "-" + strconv.Itoa(steps[n-1].Index)
		}
		texts, steps = append(texts, text), steps[n:]
	}
	return strings.Join(texts, ", ")
}
