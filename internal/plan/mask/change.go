package mask

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// Rules say what is secret in one tree, besides what the set knows.
type Rules struct {
	// Declared are the paths below which everything is secret.
	Declared diff.Set
	// Schema marks a tree that describes data and holds none, such as a CRD.
	Schema bool
}

// Change returns the change with its secrets hidden, and whether it had any.
func (s *Set) Change(c diff.Change, rules Rules) (masked diff.Change, sensitive bool) {
	fields := fieldSearch{s, rules, map[query][]span{}}
	hide := func(tree, other any, label string) any {
		if c.Op != diff.OpChange {
			label = Hidden
		}
		unchanged := sync.OnceValue(func() map[string]bool { return fields.secretsIn(c.Path, other) })
		flagged := diff.SetOf(s.flagValues(c.Path, tree))
		return diff.Rewrite(c.Path, tree, func(path diff.Path, scalar any) any {
			text, spans := fields.findIn(path, scalar)
			if flagged.Contains(path) {
				spans = []span{{0, len(text)}}
			} else if successor, _ := path[len(c.Path):].In(other); label == Old && text != "" {
				newText, secrets := fields.findIn(path, successor)
				spans = joined(slices.Concat(spans, predecessors(text, newText, secrets)))
			}
			if len(spans) == 0 {
				return scalar
			}
			sensitive = true
			return replace(text, spans, unchanged(), label)
		})
	}
	hideName := func(name string) string {
		if rules.Schema {
			return name
		}
		hidden := s.Name(name)
		sensitive = sensitive || hidden != name
		return hidden
	}
	masked = diff.Change{
		Op:   c.Op,
		From: renameKeys(hide(c.From, c.To, Old), hideName),
		To:   renameKeys(hide(c.To, c.From, New), hideName),
	}
	for _, step := range c.Path {
		step.Field, step.Name = hideName(step.Field), hideName(step.Name)
		masked.Path = append(masked.Path, step)
	}
	return masked, sensitive
}

// flagValues returns the arguments that follow a flag such as --password.
func (s *Set) flagValues(path diff.Path, tree any) []diff.Path {
	var paths []diff.Path
	diff.Walk(path, tree, func(at diff.Path, scalar any) {
		flag, _ := scalar.(string)
		n := len(at) - 1
		isFlag := n >= len(path) && at[n].IsItem && strings.HasPrefix(flag, "-") && !strings.ContainsAny(flag, "= ")
		if isFlag && !s.Reveal && s.classifyName(flag) == certain {
			next := at[:n].With(diff.Step{IsItem: true, Index: at[n].Index + 1})
			value, _ := next[len(path):].In(tree)
			if text, ok := secretText(value); ok && !strings.HasPrefix(text, "--") && !placeholder.MatchString(text) {
				paths = append(paths, next)
			}
		}
	})
	return paths
}

// renameKeys changes the keys of a tree's maps in place.
func renameKeys(tree any, rename func(string) string) any {
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			renameKeys(item, rename)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			child := renameKeys(tree[key], rename)
			name := rename(key)
			delete(tree, key)
			for _, taken := tree[name]; taken; _, taken = tree[name] {
				name += " "
			}
			tree[name] = child
		}
	}
	return tree
}

// A fieldSearch finds the secrets in the fields of one change.
type fieldSearch struct {
	*Set
	rules Rules
	// found keeps the results, since masking either side also searches the other.
	found map[query][]span
}

type query struct {
	text string
	in   textKind
}

func (s fieldSearch) findOnce(text string, in textKind) []span {
	spans, known := s.found[query{text, in}]
	if !known {
		spans = s.find(text, in)
		s.found[query{text, in}] = spans
	}
	return spans
}

func (s fieldSearch) secretsIn(path diff.Path, tree any) map[string]bool {
	secrets := map[string]bool{}
	diff.Walk(path, tree, func(path diff.Path, scalar any) {
		text, spans := s.findIn(path, scalar)
		for _, at := range spans {
			secrets[text[at.start:at.end]] = true
		}
	})
	return secrets
}

// findIn returns a scalar's text, and the secrets in that.
func (s fieldSearch) findIn(path diff.Path, scalar any) (string, []span) {
	text, ok := secretText(scalar)
	if flag, isBool := scalar.(bool); isBool && s.rules.Declared.Contains(path) {
		text, ok = strconv.FormatBool(flag), true
	}
	switch {
	case !ok, s.Reveal:
		return "", nil
	case s.rules.Schema:
		return text, s.inSchema(text)
	case s.rules.Declared.Contains(path), s.classifyPath(path, scalar) != public, isChecksum(path, text):
		return text, []span{{0, len(text)}}
	}
	_, isString := scalar.(string)
	if !isString && s.isDeclared(text) {
		return text, []span{{0, len(text)}}
	}
	if !isString || s.identifies(path) && !strings.ContainsAny(text, " \n=") {
		return text, s.findOnce(text, names)
	}
	return text, s.findOnce(text, documents)
}

func (s *Set) isDeclared(text string) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.learnt[knownSecret{text, declared}]
}

// inSchema takes no more than a glance, since CRDs run to megabytes of prose.
func (s *Set) inSchema(text string) []span {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return joined(s.spellings.find(text, true))
}

var digest = regexp.MustCompile(`^[0-9a-f]{32,128}$`)

// isChecksum reports whether an annotation may be the hash of a Secret, against
// which a weak password could be guessed.
func isChecksum(path diff.Path, text string) bool {
	if len(path) < 2 || path[len(path)-2].Field != "annotations" || !digest.MatchString(text) {
		return false
	}
	key := strings.ToLower(path.LastField())
	const gitCommitLength = 40
	return len(text) != gitCommitLength || strings.Contains(key, "sum") || strings.Contains(key, "secret")
}
