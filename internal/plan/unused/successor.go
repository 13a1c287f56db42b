package unused

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// Successor returns the key that has taken the place of another, if the defaults of two charts show just one.
// It is new in the defaults, holds the same kind of value, and has a like name or the same telling default.
func Successor(key diff.Path, oldDefaults, newDefaults map[string]any) (successor diff.Path) {
	was, _ := key.In(oldDefaults)
	best := 0
	var visit func(path diff.Path, defaults map[string]any)
	visit = func(path diff.Path, defaults map[string]any) {
		for name, value := range defaults {
			at := path.Child(name)
			if _, existed := at.In(oldDefaults); !existed && !at.Is(key) {
				if score := likeness(key, was, at, value); score > best {
					successor, best = at, score
				} else if score == best {
					successor = nil
				}
			}
			if fields, is := value.(map[string]any); is {
				visit(at, fields)
			}
		}
	}
	visit(nil, newDefaults)
	return successor
}

// likeness is 0 for keys that have too little in common, and greater the more they have.
func likeness(key diff.Path, was any, other diff.Path, is any) int {
	if was != nil && is != nil && reflect.TypeOf(was) != reflect.TypeOf(is) {
		return 0
	}
	a, b := wordsOf(key), wordsOf(other)
	gone, added := missing(a, b), missing(b, a)
	sameEnd := len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1]
	parent, otherParent := key[:len(key)-1], other[:len(other)-1]
	// As from port to service.port. But a switch of something else is another switch.
	moved := sameEnd && (gone == 0 || added == 0) && gone+added <= 2 &&
		(!isSwitch(key.LastField(), 0) || len(parent) > 0 && parent.LastField() == otherParent.LastField())
	// As from replicas to replicaCount.
	respelt := parent.Is(otherParent) && gone+added == 1 && was != nil && diff.Equal(was, is)
	sameDefault := isTelling(was) && (diff.Equal(was, is) || sameKeys(was, is)) && (sameEnd || parent.Is(otherParent))
	const ceiling = 100
	switch {
	case sameEnd && gone+added == 0, moved && sameDefault:
		return 3*ceiling - gone - added
	case sameDefault:
		return 2*ceiling - gone - added
	case moved, respelt:
		return ceiling - gone - added
	default:
		return 0
	}
}

var word = regexp.MustCompile(`[A-Z]+[a-z0-9]*|[a-z0-9]+`)

func wordsOf(key diff.Path) []string {
	words := word.FindAllString(key.String(), -1)
	for i := range words {
		words[i] = strings.TrimSuffix(strings.ToLower(words[i]), "s")
	}
	return words
}

// missing counts the words that others lack.
func missing(words, others []string) int {
	return len(slices.DeleteFunc(slices.Clone(words), func(w string) bool { return slices.Contains(others, w) }))
}

// isTelling reports whether two keys are unlikely to share a default by accident.
func isTelling(value any) bool {
	switch value := value.(type) {
	case string:
		return len(value) > 2
	case float64:
		return value > 1
	case []any:
		return len(value) > 0
	case map[string]any:
		return len(value) > 1
	default:
		return false
	}
}

func sameKeys(a, b any) bool {
	x, _ := a.(map[string]any)
	y, _ := b.(map[string]any)
	return len(x) > 0 && maps.EqualFunc(x, y, func(any, any) bool { return true })
}
