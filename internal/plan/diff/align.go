package diff

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
)

const (
	// MaxUnmatched bounds the items of either list that are compared with all of the
	// other's, which are those that neither a name nor an equal item has matched.
	MaxUnmatched = 200
	// minLikeness is how much two items must share to be taken for one that changed.
	minLikeness = 0.5
	// Absent is the index of an item in the list that lacks it.
	Absent = -1
)

// nameFields are what people call an item by, where Kubernetes defines no key.
var nameFields = []string{"name", "alert", "record", "job_name", "title", "host", "key", "path"}

// A Pair holds the indexes of one item in two lists.
type Pair struct {
	From, To int
	// Moved says that the item has changed places with others.
	Moved bool
}

// Align matches the items of two lists of maps: by name, then by equality, then by
// likeness. The pairs are in the order of to, and the items that go come last.
//
// The result is a guess that serves reading. Paths and merges use Trees, which makes
// none. It is not ok if either list holds other than maps, or exceeds MaxUnmatched.
func Align(path Path, from, to []any) (pairs []Pair, ok bool) {
	if !allMaps(from) || !allMaps(to) {
		return nil, false
	}
	m := matching{from: from, to: to, source: slices.Repeat([]int{Absent}, len(to)), taken: make([]bool, len(from))}
	if key := listKey(path, from, to); key != "" {
		m.matchNames(itemSteps(from, key), itemSteps(to, key))
		return m.pairs(), true
	}
	if len(from) == 1 && len(to) == 1 {
		m.match(0, 0)
	}
	m.matchEqual()
	m.matchNames(NamedItems(from), NamedItems(to))
	if !m.matchAlike() {
		return nil, false
	}
	return m.pairs(), true
}

// NameOf returns the field that an item would be called by, and its value.
func NameOf(item any) (field, name string) {
	for _, field := range nameFields {
		if name := scalarField(item, field); name != "" {
			return field, name
		}
	}
	return "", ""
}

// NamedItems returns the step to each item: by its name if no other has that, and
// else by its index.
func NamedItems(items []any) []Step {
	steps := make([]Step, len(items))
	uses := map[[2]string]int{}
	for i, item := range items {
		field, name := NameOf(item)
		steps[i] = Step{IsItem: true, Index: i, Key: field, Name: name}
		uses[[2]string{field, name}]++
	}
	for i, step := range steps {
		if uses[[2]string{step.Key, step.Name}] > 1 {
			steps[i] = Step{IsItem: true, Index: i}
		}
	}
	return steps
}

type matching struct {
	from, to []any
	// source holds for each item of to its index in from, and taken marks those.
	source []int
	taken  []bool
}

func (m *matching) match(from, to int) {
	if m.source[to] == Absent && !m.taken[from] {
		m.source[to], m.taken[from] = from, true
	}
}

func (m *matching) matchNames(from, to []Step) {
	named := map[[2]string]int{}
	for i, step := range from {
		named[[2]string{step.Key, step.Name}] = i
	}
	for j, step := range to {
		if i, found := named[[2]string{step.Key, step.Name}]; found && step.Key != "" {
			m.match(i, j)
		}
	}
}

// matchEqual takes first the items that keep their order, so that none of several
// equal ones seems to move.
func (m *matching) matchEqual() {
	from, to := spellings(m.from), spellings(m.to)
	gone := map[string][]int{}
	var i, j int
	for _, edit := range Lines(from, to) {
		switch edit.Op {
		case OpRemove:
			gone[edit.Text] = append(gone[edit.Text], i)
			i++
		case OpAdd:
			j++
		default:
			m.match(i, j)
			i, j = i+1, j+1
		}
	}
	for j, text := range to {
		if equal := gone[text]; len(equal) > 0 && m.source[j] == Absent {
			m.match(equal[0], j)
			gone[text] = equal[1:]
		}
	}
}

func spellings(items []any) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		encoded, _ := json.Marshal(item) // It came from JSON or YAML.
		texts[i] = string(encoded)
	}
	return texts
}

// matchAlike pairs the likest items first, and of those the nearest.
func (m *matching) matchAlike() bool {
	var from, to []int
	for i, taken := range m.taken {
		if !taken {
			from = append(from, i)
		}
	}
	for j, source := range m.source {
		if source == Absent {
			to = append(to, j)
		}
	}
	if len(from) == 0 || len(to) == 0 {
		return true
	}
	if max(len(from), len(to)) > MaxUnmatched {
		return false
	}
	type candidate struct {
		from, to, distance int
		likeness           float64
	}
	var candidates []candidate
	profiles := make([]profile, len(from))
	for n, i := range from {
		profiles[n] = profileOf(m.from[i])
	}
	for _, j := range to {
		wanted := profileOf(m.to[j])
		for n, i := range from {
			if likeness := profiles[n].likeness(wanted); likeness >= minLikeness {
				candidates = append(candidates, candidate{i, j, max(i-j, j-i), likeness})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), cmp.Compare(a.distance, b.distance))
	})
	for _, c := range candidates {
		m.match(c.from, c.to)
	}
	return true
}

// pairs marks as moved the fewest items that explain the new order.
func (m *matching) pairs() []Pair {
	var pairs []Pair
	before, after := make([]string, len(m.from)), make([]string, len(m.to))
	for i := range before {
		before[i] = strconv.Itoa(i)
	}
	for j, i := range m.source {
		after[j] = strconv.Itoa(i)
		pairs = append(pairs, Pair{From: i, To: j, Moved: i != Absent})
	}
	for _, stays := range anchors(before, after) {
		pairs[stays.to].Moved = false
	}
	for i, taken := range m.taken {
		if !taken {
			pairs = append(pairs, Pair{From: i, To: Absent})
		}
	}
	return pairs
}
