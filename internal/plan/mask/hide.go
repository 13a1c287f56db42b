package mask

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// What stands in a secret's place. Old and New tell the sides of a change apart.
const (
	Hidden = "(sensitive)"
	Old    = "(sensitive, old)"
	New    = "(sensitive, new)"
)

// Text hides every secret in text that someone else wrote.
func (s *Set) Text(text string) string { return replace(text, s.find(text, false), nil, Hidden) }

// Name hides only unmistakable secrets, so that a password of "postgres" leaves
// the names in our own sentences readable.
func (s *Set) Name(text string) string { return replace(text, s.find(text, true), nil, Hidden) }

// Error returns err with its message masked.
func (s *Set) Error(err error) error {
	if err == nil {
		return nil
	}
	return &maskedError{message: s.Text(err.Error()), cause: err}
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
	Declared []diff.Path
	// Schema marks a tree that describes data and holds none, such as a CRD.
	Schema bool
}

// Change returns the change with its secrets hidden, and whether it had any.
func (s *Set) Change(c diff.Change, rules Rules) (masked diff.Change, sensitive bool) {
	hide := func(tree, other any, label string) any {
		if c.Op != diff.OpChange {
			label = Hidden
		}
		var unchanged map[string]bool
		return diff.Rewrite(c.Path, tree, func(path diff.Path, scalar any) any {
			text, spans := s.findInField(path, scalar, rules)
			if len(spans) == 0 {
				return scalar
			}
			if unchanged == nil {
				unchanged = s.secretsIn(c.Path, other, rules)
			}
			sensitive = true
			return replace(text, spans, unchanged, label)
		})
	}
	masked = c
	masked.From, masked.To = hide(c.From, c.To, Old), hide(c.To, c.From, New)
	return masked, sensitive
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
	if flag, isBool := scalar.(bool); isBool && diff.AnyContains(rules.Declared, path) {
		text, ok = strconv.FormatBool(flag), true
	}
	switch {
	case !ok, s.Reveal:
		return "", nil
	case rules.Schema:
		return text, s.find(text, true)
	case diff.AnyContains(rules.Declared, path), s.judgePlace(path, scalar) != public, isChecksum(path, text):
		return text, []span{{0, len(text)}}
	}
	_, isString := scalar.(string)
	return text, s.find(text, !isString || identifies(path) && !strings.ContainsAny(text, " \n="))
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
