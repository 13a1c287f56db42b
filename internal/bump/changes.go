package bump

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/pins"
	"github.com/kubectlrelease/kubectl-release/internal/source"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// sharedError says that a move would take others along, and what to do instead.
func (b *bumper) sharedError(m *move, lead, alone string, others []int) error {
	var names, environments []string
	advice := "bump them together"
	for _, i := range others {
		switch p := &b.Pins[i]; {
		case b.Same(m.pin, i):
			environments = append(environments, p.Environment)
		case p.Release.Name == m.Release.Name:
			names = append(names, p.Release.String())
		default:
			names = append(names, p.Release.Name)
		}
		if slices.ContainsFunc(b.moves, func(other *move) bool { return other.pin == i && other.to != m.to }) {
			advice = "choose one for all with --to"
		}
	}
	if names == nil {
		return fmt.Errorf("%s %s %s too; leave out -e, or %s in this environment",
			lead, m.Release.Name, inEnvironments(environments), alone)
	}
	return fmt.Errorf("%s %s too; to move it to %s, %s, or %s",
		lead, strings.Join(distinct(names), ", "), m.to, advice, alone)
}

func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

// inEnvironments names some environments in a sentence, as in "in prod, staging".
func inEnvironments(environments []string) string {
	var places []string
	if named := slices.DeleteFunc(distinct(environments), func(name string) bool { return name == "" }); len(named) > 0 {
		places = append(places, "in "+strings.Join(named, ", "))
	}
	if slices.Contains(environments, "") {
		places = append(places, "with no environment")
	}
	return strings.Join(places, " and ")
}

func (b *bumper) changes(draft *pins.Draft) []versions.Change {
	changes, absent := []versions.Change{}, draft.AbsentFollowers()
	for _, m := range b.moves {
		change := versions.Change{ID: m.Release, From: m.from, To: m.to, Error: b.masked(m.err)}
		if b.Pins[m.pin].Environment != b.Base {
			change.Environment = b.Pins[m.pin].Environment
		}
		if m.active() {
			b.describe(m, draft, &change)
			b.noteAbsent(m, absent[m.pin])
		}
		if m.err == nil {
			change.Notes = m.notes
		}
		changes = append(changes, change)
	}
	return changes
}

// describe adds where a move is written, and what becomes of the release in the other environments.
func (b *bumper) describe(m *move, draft *pins.Draft, change *versions.Change) {
	if m.rewrites() {
		change.Written = append(change.Written, draft.Place(m.pin))
	}
	if m.locked {
		change.Written = append(change.Written, b.source.LockPath())
	}
	if !versions.IsExact(m.text) {
		change.Range = m.text
	}
	var following, staying []string
	followers := b.followers(m, draft)
	for i, p := range b.Pins {
		switch {
		case !p.Enabled, b.readings[p.Environment] != nil:
		case slices.Contains(followers, i):
			following = append(following, p.Environment)
		case b.mayFollow(m.pin, i) && !b.AnyEnvironment:
			staying = append(staying, p.Environment)
		}
	}
	if staying != nil {
		m.notes = slices.Insert(m.notes, 0, "it keeps a version of its own "+inEnvironments(staying))
	}
	if following != nil {
		m.notes = slices.Insert(m.notes, 0, "it moves "+inEnvironments(following)+" too")
	}
}

// noteAbsent tells of the releases that are to be absent, and have their version from the same place as a move.
func (b *bumper) noteAbsent(m *move, absent []source.Pinned) {
	environments := map[string][]string{}
	for _, p := range absent {
		name := p.Release.Name
		if name == m.Release.Name && p.Release != m.Release {
			name = p.Release.String()
		}
		environments[name] = append(environments[name], p.Environment)
	}
	for _, name := range slices.Sorted(maps.Keys(environments)) {
		var where string
		if len(distinct(environments[name])) < len(b.Environments) {
			where = " " + inEnvironments(environments[name])
		}
		m.note("it also moves the version of %s, which is to be absent%s", name, where)
	}
}
