// Package edits keeps the values that a user has edited, so that neither a typing error nor a declined
// plan loses them. They stay in memory. On disk there is at most one, and only while the editor runs.
package edits

import (
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// A State says what has become of a release's last edit.
type State int

// The states of an edit.
const (
	// None is a release with no edit, or with one that was dropped.
	None State = iota
	// Kept is an edit of the revision in use that has not been applied. It is opened again.
	Kept
	// Overtaken is one of a revision that is no longer in use. It is opened as comments.
	Overtaken
	// Applied is one that a run has written.
	Applied
)

// An edit is values as YAML, and the chart that the user named for them, if any.
type edit struct {
	text, chart string
	// of is the revision whose values it began with, or 0 if only the chart is left.
	of int
	// applied asks the last run that planned it, if there is one.
	applied func() bool
}

func (e edit) state(inUse int) State {
	switch {
	case e.of == 0:
		return None
	case e.applied != nil && e.applied():
		return Applied
	case e.of == inUse:
		return Kept
	default:
		return Overtaken
	}
}

// A Store holds the last edit of each release. Its zero value is empty.
type Store struct {
	mu   sync.Mutex
	last map[release.ID]edit
	// dir holds the file that is being edited, and whatever the editor puts beside it.
	dir string
}

func (s *Store) recall(id release.ID) edit {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.last[id]
}

func (s *Store) remember(id release.ID, e edit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last == nil {
		s.last = map[release.ID]edit{}
	}
	s.last[id] = e
}

func (s *Store) writeFile(name, text string) (path string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir, err = os.MkdirTemp("", "kubectl-release-values-"); err != nil {
		return "", err
	}
	path = filepath.Join(s.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return "", errors.Join(err, os.RemoveAll(s.dir))
	}
	return path, nil
}

// RemoveFile removes the file that is being edited, if there is one.
func (s *Store) RemoveFile() {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = os.RemoveAll(s.dir) // It is ours, and "" is nothing to remove.
	s.dir = ""
}
