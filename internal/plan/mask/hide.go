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

// What stands in a secret's place. Old and New tell the sides of a change apart.
const (
	Hidden = "(sensitive)"
	Old    = "(sensitive, old)"
	New    = "(sensitive, new)"
)

// Text hides every secret in a file, a note or a log.
func (s *Set) Text(text string) string { return replace(text, s.find(text, documents), nil, Hidden) }

// Name hides only unmistakable secrets, so that a password of "postgres" leaves
// the names in our own sentences readable.
func (s *Set) Name(text string) string { return replace(text, s.find(text, names), nil, Hidden) }

// Message hides every secret in the words of an error.
func (s *Set) Message(text string) string { return replace(text, s.find(text, messages), nil, Hidden) }

// Knows reports whether a text holds a secret that the set has learnt.
func (s *Set) Knows(text string) bool { return len(s.known(text, documents)) > 0 }

// Error returns err with its message masked.
func (s *Set) Error(err error) error {
	if err == nil {
		return nil
	}
	return &maskedError{message: s.Message(err.Error()), cause: err}
}

type maskedError struct {
	message string
	cause   error
}

func (e *maskedError) Error() string { return e.message }
func (e *maskedError) Unwrap() error { return e.cause }

// Rules say what is secret in one tree, besides what the set knows.
type Rules struct {
	// Declared are the paths below which everything is secret.
	Declared diff.Set
	// Schema marks a tree that describes data and holds none, such as a CRD.
	Schema bool
}

// Change returns the change with its secrets hidden, and whether it had any.
func (s *Set) Change(c diff.Change, rules Rules) (masked diff.Change, sensitive bool) {
	hide := func(tree, other any, label string) any {
		if c.Op != diff.OpChange {
			label = Hidden
		}
		unchanged := sync.OnceValue(func() map[string]bool { return s.secretsIn(c.Path, other, rules) })
		flagged := diff.SetOf(s.flagValues(c.Path, tree))
		return diff.Rewrite(c.Path, tree, func(path diff.Path, scalar any) any {
			text, spans := s.findInField(path, scalar, rules)
			if flagged.Contains(path) {
				spans = []span{{0, len(text)}}
			} else if successor, _ := path[len(c.Path):].In(other); label == Old && text != "" {
				spans = joined(append(spans, s.predecessors(path, text, successor, rules)...))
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

// predecessors finds what stood in the place of a new secret. It is most likely
// the old one, of which nothing else may know any more.
func (s *Set) predecessors(path diff.Path, old string, successor any, rules Rules) []span {
	text, secrets := s.findInField(path, successor, rules)
	var spans []span
	for _, secret := range secrets {
		lead := text[strings.LastIndexByte(text[:secret.start], '\n')+1 : secret.start]
		trail, _, _ := strings.Cut(text[secret.end:], "\n")
		switch {
		case strings.Contains(old, text[secret.start:secret.end]):
		case secret == span{0, len(text)}:
			return []span{{0, len(old)}}
		case strings.TrimSpace(lead+trail) != "":
			var start int
			for line := range strings.Lines(old) {
				middle, leads := strings.CutPrefix(strings.TrimSuffix(line, "\n"), lead)
				middle = strings.TrimSuffix(middle, trail)
				if leads && middle != "" && !strings.Contains(text, strings.TrimSuffix(line, "\n")) {
					spans = append(spans, span{start + len(lead), start + len(lead) + len(middle)})
				}
				start += len(line)
			}
		}
	}
	return spans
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

func (s *Set) secretsIn(path diff.Path, tree any, rules Rules) map[string]bool {
	secrets := map[string]bool{}
	diff.Walk(path, tree, func(path diff.Path, scalar any) {
		text, spans := s.findInField(path, scalar, rules)
		for _, at := range spans {
			secrets[text[at.start:at.end]] = true
		}
	})
	return secrets
}

func (s *Set) findInField(path diff.Path, scalar any, rules Rules) (string, []span) {
	text, ok := secretText(scalar)
	if flag, isBool := scalar.(bool); isBool && rules.Declared.Contains(path) {
		text, ok = strconv.FormatBool(flag), true
	}
	switch {
	case !ok, s.Reveal:
		return "", nil
	case rules.Schema:
		return text, s.inSchema(text)
	case rules.Declared.Contains(path), s.classifyPath(path, scalar) != public, isChecksum(path, text):
		return text, []span{{0, len(text)}}
	}
	_, isString := scalar.(string)
	if !isString && s.isDeclared(text) {
		return text, []span{{0, len(text)}}
	}
	if !isString || identifies(path) && !strings.ContainsAny(text, " \n=") {
		return text, s.find(text, names)
	}
	return text, s.find(text, documents)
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

// replace puts label in place of each span, or Hidden if its text is unchanged.
func replace(text string, spans []span, unchanged map[string]bool, label string) string {
	var b strings.Builder
	var copied int
	for _, at := range spans {
		b.WriteString(text[copied:at.start])
		if unchanged[text[at.start:at.end]] {
			b.WriteString(Hidden)
		} else {
			b.WriteString(label)
		}
		copied = at.end
	}
	return b.String() + text[copied:]
}
