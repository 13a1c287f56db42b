package compare

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
)

type kind int

const (
	files kind = iota
	revision
	environment
	commit
)

// A Side names one of the two things to compare. The zero Side is the files as they stand,
// or opposite a revision the deployed one.
type Side struct {
	kind kind
	// text is as it was written, and name is its environment or commit.
	text, name string
	// number is 0 for the deployed revision.
	number int
}

// ParseSide reads a revision's number, env:NAME or git:COMMIT.
func ParseSide(text string) (Side, error) {
	prefix, name, _ := strings.Cut(text, ":")
	number, _ := strconv.Atoi(text)
	s := Side{text: text, name: name, number: number}
	switch {
	case number > 0:
		s.kind = revision
	case prefix == "env" && name != "":
		s.kind = environment
	case prefix == "git" && name != "":
		s.kind = commit
	default:
		return Side{}, errors.New("write a revision such as 7, an environment as env:prod, or a commit as git:origin/main")
	}
	return s, nil
}

// String returns the side as it was written.
func (s Side) String() string { return s.text }

func (s Side) label() string { return cmp.Or(s.text, "the files") }
