package mask

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/plan/embedded"
)

// treesIn returns the maps and lists of a text in JSON or YAML, with scalars as values have them.
func treesIn(text string) []any {
	trees := embedded.Parse(text).Trees
	for i, tree := range trees {
		trees[i] = diff.Rewrite(nil, tree, func(_ diff.Path, scalar any) any {
			literal, isLiteral := scalar.(embedded.Literal)
			if !isLiteral {
				return scalar
			}
			// As a number, 0123 would no longer be found in the text.
			if number, _ := strconv.ParseInt(string(literal), 10, 64); fmt.Sprint(number) == string(literal) {
				return number
			}
			return string(literal)
		})
	}
	return trees
}

// looseName matches an environment variable or a flag that stands apart from its value.
var looseName = regexp.MustCompile(`(?m)(?:name["']?: *["']?|["' ]--)([A-Za-z][\w-]*)(?:["',]|\r?$)`)

// namesCredential reports whether a text has a credential's name as a flag or a variable.
func (s *Set) namesCredential(text string) bool {
	return slices.ContainsFunc(looseName.FindAllStringSubmatch(text, -1), func(found []string) bool {
		return s.classifyName(found[1]) == certain
	})
}

// findInEmbedded finds the secrets of documents by the rules for values, wherever their text has them.
func (s *Set) findInEmbedded(text string, trees []any) []span {
	var only Set
	flagged := diff.SetOf(s.flagValues(nil, trees))
	diff.Walk(nil, trees, func(path diff.Path, scalar any) {
		value, _ := secretText(scalar)
		if flagged.Contains(path) {
			only.learn(value, certain)
		}
		only.learn(value, s.classifyValue(path, scalar, diff.Set{}))
		for _, at := range s.findByPattern(value, scalars) {
			only.learn(value[at.start:at.end], suspected)
		}
	})
	return byLine(text, only.known(text, documents))
}
