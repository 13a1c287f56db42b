package plan

import (
	"encoding/base64"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A field that differs between renders may hold a real change as well, such as the host
// beside a random password. Its words tell.

// NotByChance returns the changes from a stored revision to a render that are not
// explained by how two renders with other chance differ.
func (d Differences) NotByChance(volatile Differences) Differences {
	explained := map[release.Ref]func(diff.Change) bool{}
	for ref := range d {
		explained[ref] = explainedBy(volatile[ref], func(v, change diff.Change) bool {
			return explains(v, change) && !changesSteadyWords(change, v)
		})
	}
	return d.without(func(ref release.Ref, change diff.Change) bool { return explained[ref](change) })
}

func changesSteadyWords(change, volatile diff.Change) bool {
	if !volatile.Path.Is(change.Path) || change.Op != diff.OpChange {
		return false
	}
	bags := wordsOf(change.From, change.To, volatile.From, volatile.To)
	stored, rendered, first, second := bags[0], bags[1], bags[2], bags[3]
	gained := rendered.common(first).common(second).beyond(stored) > 0
	steadyCount := first.size() == second.size() && first.size() == rendered.size()
	return gained || steadyCount && stored.size() != rendered.size()
}

// NotBetween returns the changes from a stored revision to a render that other renders do not
// explain, of which the stored one may be a mixture.
func (d Differences) NotBetween(stored []release.Document, others ...[]release.Document) Differences {
	objects := map[release.Ref][]map[string]any{}
	for _, other := range others {
		for i, object := range Counterparts(stored, other) {
			if object != nil {
				objects[stored[i].Ref] = append(objects[stored[i].Ref], object)
			}
		}
	}
	return d.without(func(ref release.Ref, change diff.Change) bool {
		values, varies := []any{change.From, change.To}, false
		for _, object := range objects[ref] {
			value, exists := change.Path.In(object)
			values = append(values, value)
			varies = varies || exists != (change.Op != diff.OpRemove) || !diff.Equal(value, change.To)
		}
		bags := wordsOf(values...)
		return varies && bags[0].between(bags[1:])
	})
}

func (d Differences) without(drop func(release.Ref, diff.Change) bool) Differences {
	left := Differences{}
	for ref, changes := range d {
		if changes = without(changes, func(c diff.Change) bool { return drop(ref, c) }); len(changes) > 0 {
			left[ref] = changes
		}
	}
	return left
}

// A wordBag counts the words of a text.
type wordBag map[string]int

// wordsOf returns the words of each value. If all are base64, as a Secret's data is, it returns
// those of what they encode.
func wordsOf(values ...any) []wordBag {
	var texts, decoded []string
	for _, value := range values {
		var text string
		if value != nil {
			text = fmt.Sprint(value)
		}
		texts = append(texts, text)
		if plain, err := base64.StdEncoding.DecodeString(text); err == nil && utf8.Valid(plain) {
			decoded = append(decoded, string(plain))
		}
	}
	if len(decoded) == len(texts) {
		texts = decoded
	}
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	bags := make([]wordBag, len(texts))
	for i, text := range texts {
		bags[i] = wordBag{}
		for word := range strings.FieldsFuncSeq(text, separates) {
			bags[i][word]++
		}
	}
	return bags
}

func (b wordBag) size() int { return b.beyond(nil) }

// beyond counts the words that other lacks.
func (b wordBag) beyond(other wordBag) (n int) {
	for word, count := range b {
		n += max(count-other[word], 0)
	}
	return n
}

func (b wordBag) common(other wordBag) wordBag {
	both := wordBag{}
	for word, count := range b {
		both[word] = min(count, other[word])
	}
	return both
}

// between reports whether b has the words that all others have, and only words that one of
// them has. Where they have replaced a word, as in a checksum, it may have a third.
func (b wordBag) between(others []wordBag) bool {
	inAll, inAny, replaced := others[0], wordBag{}, 0
	for _, other := range others {
		inAll = inAll.common(other)
		replaced = max(replaced, min(other.beyond(others[0]), others[0].beyond(other)))
		for word, count := range other {
			inAny[word] = max(inAny[word], count)
		}
	}
	return inAll.beyond(b) == 0 && b.beyond(inAny) <= replaced
}
