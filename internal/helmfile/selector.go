package helmfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A selector matches the releases for which all of its terms hold.
type selector []term

type term struct {
	label, value string
	negated      bool
}

var termSyntax = regexp.MustCompile(`^([\w./-]+)(!?=)([\w./+-]+)$`)

func parseSelectors(texts []string) (selectors []selector, _ error) {
	for _, text := range texts {
		var s selector
		for written := range strings.SplitSeq(text, ",") {
			found := termSyntax.FindStringSubmatch(written)
			if found == nil {
				return nil, fmt.Errorf("selector %q: for a helmfile, write a=b or a!=b, with commas between those "+
					"that must all hold, and repeat the selector for either of two", text)
			}
			s = append(s, term{label: found[1], value: found[3], negated: found[2] == "!="})
		}
		selectors = append(selectors, s)
	}
	return selectors, nil
}

// selects reports whether any of the selectors matches, or there is none.
func selects(selectors []selector, labels map[string]string) bool {
	fails := func(t term) bool { return (labels[t.label] == t.value) == t.negated }
	holds := func(s selector) bool { return !slices.ContainsFunc(s, fails) }
	return len(selectors) == 0 || slices.ContainsFunc(selectors, holds)
}

// exclusive reports whether no release could match one of each list, by its labels' values alone.
func exclusive(some, others []selector) bool {
	contradicts := func(a, b selector) bool {
		return slices.ContainsFunc(a, func(x term) bool {
			return slices.ContainsFunc(b, func(y term) bool {
				return !x.negated && !y.negated && x.label == y.label && x.value != y.value
			})
		})
	}
	for _, a := range some {
		if slices.ContainsFunc(others, func(b selector) bool { return !contradicts(a, b) }) {
			return false
		}
	}
	return len(some) > 0 && len(others) > 0
}
