package charts

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/kubectlrelease/kubectl-release/internal/suggest"
)

func (l *Loader) fromRepository(request Request) (found archive, newer string, err error) {
	entry, err := l.repository(request)
	if err != nil {
		return found, "", err
	}
	published, err := l.published(entry, request.Name)
	if err != nil {
		return found, "", err
	}
	versions := make([]string, len(published))
	for i, p := range published {
		versions[i] = p.Version
	}
	if request.Version, newer, err = request.choose(request.Name, versions); err != nil {
		return found, "", absentError{err}
	}
	chosen := published[slices.Index(versions, request.Version)]
	if cached, ok := l.cached(request, "sha256:"+strings.TrimPrefix(chosen.Digest, "sha256:")); ok {
		return cached, newer, nil
	}
	if len(chosen.URLs) == 0 {
		return found, "", fmt.Errorf("repository %s gives no address for %s %s", entry.URL, request.Name, request.Version)
	}
	address, err := repo.ResolveReferenceURL(entry.URL, chosen.URLs[0])
	if err != nil {
		return found, "", err
	}
	if registry.IsOCI(address) {
		request.URL = address
		found, _, err = l.fromURL(request)
	} else {
		found, err = l.download(entry, address, request.Verify)
	}
	return found, newer, err
}

func (l *Loader) fromURL(request Request) (found archive, newer string, err error) {
	entry, err := l.access(request, request.URL)
	if err != nil {
		return found, "", err
	}
	if registry.IsOCI(request.URL) {
		return l.fromRegistry(request, entry)
	}
	found, err = l.download(entry, request.URL, request.Verify)
	return found, "", err
}

// published returns the versions of a chart, newest first. Helm's own copy of
// the index may be stale or half written, so the repository is asked.
func (l *Loader) published(entry *repo.Entry, name string) ([]publication, error) {
	listed, err := l.indexes.Get(entry.URL, func() (*index, error) {
		address, err := repo.ResolveReferenceURL(entry.URL, "index.yaml")
		if err != nil {
			return nil, err
		}
		text, err := l.get(entry, address)
		return newIndex(text), err
	})
	var versions []publication
	if err == nil {
		versions, err = listed.versions(name)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the index of repository %s: %w", entry.URL, err)
	}
	if len(versions) == 0 {
		return nil, absentError{
			fmt.Errorf("repository %s has no chart %q.%s", entry.URL, name, suggest.DidYouMean(name, listed.names())),
		}
	}
	return versions, nil
}

// acceptArchive is what Helm asks for. Some repositories answer with JSON otherwise.
var acceptArchive = getter.WithAcceptHeader("application/gzip,application/octet-stream")

func (l *Loader) download(entry *repo.Entry, address string, withProvenance bool) (archive, error) {
	return l.archives.Get(fmt.Sprint(address, withProvenance), func() (found archive, err error) {
		if found.content, err = l.get(entry, address, acceptArchive); err == nil && withProvenance {
			if found.provenance, err = l.get(entry, address+".prov", acceptArchive); err != nil {
				err = fmt.Errorf("verify needs a provenance file: %w", err)
			}
		}
		return found, err
	})
}

// absentError says that a repository was read, and lacks the chart or its version.
type absentError struct{ error }

// IsAbsent reports whether an error says that a repository was read, and lacks the chart or its version.
func IsAbsent(err error) bool {
	_, absent := errors.AsType[absentError](err)
	return absent
}
