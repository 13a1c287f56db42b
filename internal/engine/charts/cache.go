package charts

import (
	"crypto/sha256"
	"encoding/hex"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/atomicfile"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// A cache holds archives under their digests, and the digest of each version that
// was seen. Whatever is missing or damaged in it is fetched again.
type cache struct{ dir string }

func digestOf(content []byte) string {
	sum := sha256.Sum256(content)
	return "sha256:" + hex.EncodeToString(sum[:])
}

func (c cache) path(folder, digest string) string {
	return filepath.Join(c.dir, folder, filepath.Base(strings.TrimPrefix(digest, "sha256:")))
}

// pin returns where the digest of a version is kept, or "" if the request does
// not say for good what it means: Helm's name for a repository can move.
func (c cache) pin(request Request, version string) string {
	if strings.Contains(request.URL, "@sha256:") {
		version = ""
	} else if version == "" || request.RepositoryName != "" {
		return ""
	}
	return c.path("versions", digestOf([]byte(request.identity()+" "+version)))
}

// pinned returns the digest of an exact version that was seen before, or "".
func (c cache) pinned(request Request) string {
	version := request.Version
	if !versions.IsExact(version) {
		version = ""
	}
	digest, _ := os.ReadFile(c.pin(request, version))
	return string(digest)
}

func (c cache) load(digest string) (found archive, ok bool) {
	found.content, _ = os.ReadFile(c.path("charts", digest))
	found.provenance, _ = os.ReadFile(c.path("provenance", digest))
	return found, digestOf(found.content) == digest
}

// store does what it can: a plan does not fail over a read-only cache.
func (c cache) store(request Request, version string, found archive) {
	digest := digestOf(found.content)
	for path, content := range map[string][]byte{
		c.path("charts", digest):     found.content,
		c.path("provenance", digest): found.provenance,
		c.pin(request, version):      []byte(digest),
	} {
		if present, _ := os.ReadFile(path); path == "" || len(content) == 0 || string(present) == string(content) {
			continue
		}
		_ = os.MkdirAll(filepath.Dir(path), 0o700) // The write reports a failure.
		if err := atomicfile.Write(path, content, 0o600); err != nil {
			slog.Debug("cannot write to the cache", "error", err)
		}
	}
}
