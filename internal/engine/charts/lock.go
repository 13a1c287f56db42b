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
)

const lockVersion = 1

// ErrDamagedLock reports a lock file that can only be written anew.
var ErrDamagedLock = errors.New("is damaged")

// A Lock holds the version and the digest of each remote chart.
type Lock struct {
	path    string
	entries []LockEntry
	// learning lets charts without an entry through, and collects those in use.
	learning bool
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

// A LockKey is what an entry is found by. Releases with the same one share their version.
type LockKey struct {
	Chart, Range string
	Devel        bool
}

// Key returns what the entry is found by.
func (e LockEntry) Key() LockKey { return LockKey{e.Chart, e.Range, e.Devel} }

// LockKey returns the key of the request's entry in a lock.
func (r Request) LockKey() LockKey { return LockKey{r.identity(), r.Version, r.Devel} }

// At returns an entry that asks for a version, whatever its digest.
func (k LockKey) At(version string) LockEntry {
	return LockEntry{Chart: k.Chart, Range: k.Range, Devel: k.Devel, Version: version}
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
		return nil, fmt.Errorf("%s %w, perhaps by a merge; restore it, or write it anew with lock --latest",
			path, ErrDamagedLock)
	}
	return &Lock{path: path, entries: file.Charts}, nil
}

// LearningLock returns a lock that learns from each chart that is loaded with it. The entries
// decide, and of two with one key the first.
func LearningLock(path string, entries []LockEntry) *Lock {
	return &Lock{path: path, entries: entries, learning: true}
}

// Entries returns a copy of the entries that decide versions. A nil lock has none.
func (l *Lock) Entries() []LockEntry {
	if l == nil {
		return nil
	}
	return slices.Clone(l.entries)
}

// Find returns the entry with a key.
func (l *Lock) Find(key LockKey) (_ LockEntry, found bool) {
	if l == nil {
		return LockEntry{}, false
	}
	for _, e := range l.entries {
		if e.Key() == key {
			return e, true
		}
	}
	return LockEntry{}, false
}

// Admitting returns the lock with one more entry, which counts if it has none with that key.
func (l *Lock) Admitting(entry LockEntry) *Lock {
	if l == nil {
		return nil
	}
	return &Lock{path: l.path, entries: append(l.Entries(), entry), learning: l.learning}
}

// entry returns what the lock says of a chart: nothing, if there is no lock.
func (l *Lock) entry(request Request) (LockEntry, error) {
	if l == nil {
		return LockEntry{}, nil
	}
	if e, found := l.Find(request.LockKey()); found || l.learning {
		return e, nil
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
	entry := request.LockKey().At(version)
	entry.Digest = digest
	l.used = append(l.used, entry)
}

// Used returns the entries of the charts that were loaded.
func (l *Lock) Used() []LockEntry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return SortEntries(l.used)
}

// SortEntries returns entries in the order of the file, each once.
func SortEntries(entries []LockEntry) []LockEntry {
	sorted := append([]LockEntry{}, entries...)
	slices.SortFunc(sorted, func(a, b LockEntry) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return slices.Compact(sorted)
}

// FormatLock returns the content of a lock file.
func FormatLock(entries []LockEntry) ([]byte, error) {
	content, err := yaml.Marshal(lockFile{FormatVersion: lockVersion, Charts: SortEntries(entries)})
	return append([]byte("# Written by kubectl release lock. Commit it with the manifest.\n"), content...), err
}
