package impact

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A subject is who or what a line speaks of.
type subject struct{ kind, name string }

// shown is how many names a list keeps if it is cut.
const shown = 6

// naming spells subjects by kind, as in "Deployments a, b and Job c". With cut, it may leave some out.
func (a *analysis) naming(subjects []subject, cut bool) string {
	var more string
	if cut && len(subjects) > shown+1 {
		subjects, more = subjects[:shown], fmt.Sprintf(" and %d more", len(subjects)-shown)
	}
	var parts []string
	for _, same := range groupBy(subjects, func(s subject) string { return s.kind }) {
		var names []string
		for _, s := range same {
			names = append(names, a.secrets.Name(s.name))
		}
		parts = append(parts, plural(same[0].kind, len(names))+" "+braced(names))
	}
	if more != "" {
		return strings.Join(parts, ", ") + more
	}
	return and(parts)
}

// braced lists names, with a long start that they share said once, as a shell would: argo-cd-{server,redis}.
func braced(names []string) string {
	prefix := names[0]
	for _, name := range names {
		for prefix != "" && (!strings.HasSuffix(prefix, "-") || !strings.HasPrefix(name, prefix)) {
			prefix = prefix[:strings.LastIndexByte(prefix[:len(prefix)-1], '-')+1]
		}
	}
	const worthSaving = 12
	if len(prefix)*(len(names)-1) < worthSaving {
		return strings.Join(names, ", ")
	}
	ends := make([]string, len(names))
	for i, name := range names {
		ends[i] = name[len(prefix):]
	}
	return prefix + "{" + strings.Join(ends, ",") + "}"
}

func plural(noun string, n int) string {
	switch {
	case n == 1:
		return noun
	case strings.HasSuffix(noun, "s"):
		return noun + "es"
	case strings.HasSuffix(noun, "cy"), strings.HasSuffix(noun, "ty"):
		return strings.TrimSuffix(noun, "y") + "ies"
	default:
		return noun + "s"
	}
}

func conjugate(verb string, subjects int) string {
	if subjects == 1 {
		return verb
	}
	words := strings.Fields(verb)
	for i, word := range words {
		irregular := map[string]string{"is": "are", "has": "have", "goes": "go", "applies": "apply", "denies": "deny"}[word]
		words[i] = cmp.Or(irregular, strings.TrimSuffix(word, "s"))
	}
	return strings.Join(words, " ")
}

func and(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// quote masks a value of an object as its diff does, which hides more than the masking of a sentence.
func (a *analysis) quote(value string) string { return a.secrets.Text(value) }

func (a *analysis) number(n int) string { return a.quote(strconv.Itoa(n)) }

// list quotes values.
func (a *analysis) list(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = a.quote(value)
	}
	return strings.Join(quoted, ", ")
}

// counted lists facts after their noun, as in "ports 80, 443".
func (a *analysis) counted(noun string, facts []fact) string {
	return plural(noun, len(facts)) + " " + a.list(textsOf(facts))
}

func unique[T comparable](items []T) []T {
	var firsts []T
	for _, same := range groupBy(items, func(item T) T { return item }) {
		firsts = append(firsts, same[0])
	}
	return firsts
}

// groupBy returns the items that have the same key, in the order in which the keys first come.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	places := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, known := places[k]; !known {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], item)
	}
	return groups
}
