package mask

import (
	"strings"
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
