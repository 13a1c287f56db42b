package charts

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/kubectlrelease/kubectl-release/internal/atomicfile"
)

const lockVersion = 1

var errDamaged = errors.New("is damaged")

// A Lock holds the version and the digest of each remote chart.
type Lock struct {
	path    string
	entries []LockEntry
	// updating lets charts without an entry through, and collects those in use.
	updating bool
	mu       sync.Mutex
	used     []LockEntry
}

// A LockEntry says what a chart and a range of its versions stand for.
type LockEntry struct {
	Chart   string `json:"chart"`
	Range   string `json:"range,omitempty"`
	Devel   bool   `json:"devel,omitempty"`
	Version string `json:"version"`
	Digest  string `json:"digest"`
}

type lockFile struct {
	FormatVersion int         `json:"formatVersion"`
	Charts        []LockEntry `json:"charts"`
}

// ReadLock reads a lock file. Without one, it returns nil.
func ReadLock(path string) (*Lock, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var file lockFile
	incomplete := func(e LockEntry) bool { return e.Version == "" || e.Digest == "" }
	switch err := yaml.Unmarshal(content, &file); {
	case file.FormatVersion > lockVersion:
		return nil, fmt.Errorf("%s was written by a newer version of this plugin; upgrade the plugin", path)
	case err != nil, file.FormatVersion == 0, slices.ContainsFunc(file.Charts, incomplete):
		return nil, fmt.Errorf("%s %w, perhaps by a merge; restore it, or write it anew with lock --latest", path, errDamaged)
	}
	return &Lock{path: path, entries: file.Charts}, nil
}

// UpdateLock returns a lock that learns from each chart that is loaded with it,
// until Save. With keep, the file's entries still decide.
func UpdateLock(path string, keep bool) (*Lock, error) {
	updated := &Lock{path: path, updating: true}
	old, err := ReadLock(path)
	if !keep && errors.Is(err, errDamaged) {
		return updated, nil
	}
	if keep && old != nil {
		updated.entries = old.entries
	}
	return updated, err
}

// entry returns what the lock says of a chart: nothing, if there is no lock.
func (l *Lock) entry(request Request) (LockEntry, error) {
	if l == nil {
		return LockEntry{}, nil
	}
	for _, e := range l.entries {
		if e.Chart == request.identity() && e.Range == request.Version && e.Devel == request.Devel {
			return e, nil
		}
	}
	if l.updating {
		return LockEntry{}, nil
	}
	return LockEntry{}, fmt.Errorf("%s has no entry for %s %s; run the lock command",
		l.path, request.identity(), cmp.Or(request.Version, "(any version)"))
}

func (l *Lock) note(request Request, version, digest string) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.used = append(l.used, LockEntry{
		Chart: request.identity(), Range: request.Version, Devel: request.Devel, Version: version, Digest: digest,
	})
}

// Save writes the entries that were used, and returns them.
func (l *Lock) Save() ([]LockEntry, error) {
	slices.SortFunc(l.used, func(a, b LockEntry) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	entries := append([]LockEntry{}, slices.Compact(l.used)...)
	content, err := yaml.Marshal(lockFile{FormatVersion: lockVersion, Charts: entries})
	if err != nil {
		return nil, err
	}
	header := []byte("# Written by kubectl release lock. Commit it with the manifest.\n")
	return entries, atomicfile.Write(l.path, append(header, content...), 0o644)
}
