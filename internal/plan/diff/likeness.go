package diff

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"unicode"
)

// fieldWeight is what each field of an item counts for, however much it holds.
// Weights are integers, so that their sum does not depend on the order of a map.
const fieldWeight = 1 << 30

// A profile is what an item holds, in a form that is quick to compare.
type profile struct {
	// traits are sorted by hash.
	traits []trait
	weight int64
}

// A trait is a scalar, or a word of a text, with the fields that lead to it.
type trait struct {
	hash   uint64
	weight int64
}

func profileOf(item any) profile {
	var p profile
	fields, _ := item.(map[string]any)
	for field, value := range fields {
		p.add(hashOf(0, field), value, fieldWeight)
	}
	slices.SortFunc(p.traits, func(a, b trait) int {
		return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.weight, b.weight))
	})
	return p
}

// add shares a weight out among the parts of a value.
func (p *profile) add(place uint64, value any, weight int64) {
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	text, _ := value.(string)
	var words []string
	if strings.ContainsAny(text, " \n(") { // A name that is nearly the same is another name.
		words = strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	}
	for field, child := range fields {
		p.add(hashOf(place, field), child, weight/int64(len(fields)))
	}
	for _, item := range items {
		p.add(place, item, weight/int64(len(items)))
	}
	for _, word := range words {
		p.add(place, word, weight/int64(len(words)))
	}
	if len(fields)+len(items)+len(words) == 0 {
		p.traits = append(p.traits, trait{hashOf(place, fmt.Sprint(value)), weight})
		p.weight += weight
	}
}

func hashOf(place uint64, text string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return place*31 + h.Sum64()
}

// likeness is 0 for items that share nothing, and 1 for equal ones.
func (p profile) likeness(other profile) float64 {
	var shared int64
	for a, b := p.traits, other.traits; len(a) > 0 && len(b) > 0; {
		switch {
		case a[0].hash < b[0].hash:
			a = a[1:]
		case a[0].hash > b[0].hash:
			b = b[1:]
		default:
			shared += min(a[0].weight, b[0].weight)
			a, b = a[1:], b[1:]
		}
	}
	// Sharing out rounds down, which must not take an exact half below the limit.
	const rounding = 1e-6
	return float64(2*shared)/float64(max(p.weight+other.weight, 1)) + rounding
}
