package charts

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/kubectlrelease/kubectl-release/internal/suggest"
)

func (l *Loader) fromRepository(request Request) (archive []byte, newer string, err error) {
	entry, err := l.repository(request)
	if err != nil {
		return nil, "", err
	}
	index, err := l.indexes.get(entry.URL, func() (*repo.IndexFile, error) { return l.fetchIndex(entry) })
	if err != nil {
		return nil, "", err
	}
	releases := index.Entries[request.Name]
	if len(releases) == 0 {
		return nil, "", fmt.Errorf("repository %s has no chart %q.%s", entry.URL, request.Name,
			suggest.DidYouMean(request.Name, slices.Sorted(maps.Keys(index.Entries))))
	}
	versions := make([]string, len(releases))
	for i, release := range releases {
		versions[i] = release.Version
	}
	version, newer, err := request.choose(request.Name, versions)
	if err != nil {
		return nil, "", err
	}
	addresses := releases[slices.Index(versions, version)].URLs
	if len(addresses) == 0 {
		return nil, "", fmt.Errorf("repository %s gives no address for %s %s", entry.URL, request.Name, version)
	}
	address, err := repo.ResolveReferenceURL(entry.URL, addresses[0])
	if err != nil {
		return nil, "", err
	}
	archive, err = l.download(entry, address)
	return archive, newer, err
}

// repository returns the repository's entry in Helm's own list, which may hold
// credentials, or else a bare one.
func (l *Loader) repository(request Request) (*repo.Entry, error) {
	known, err := repo.LoadFile(l.settings.RepositoryConfig)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var names []string
	for _, entry := range known.Repositories {
		if entry.Name == request.RepositoryName || strings.TrimSuffix(entry.URL, "/") == request.RepositoryURL {
			return entry, nil
		}
		names = append(names, entry.Name)
	}
	if request.RepositoryURL == "" {
		return nil, fmt.Errorf("%q is neither a folder nor a known repository; list it under repositories, or run helm repo add.%s",
			request.RepositoryName, suggest.DidYouMean(request.RepositoryName, names))
	}
	return &repo.Entry{URL: request.RepositoryURL}, nil
}

func (l *Loader) fetchIndex(entry *repo.Entry) (*repo.IndexFile, error) {
	repository, err := repo.NewChartRepository(entry, getter.All(l.settings))
	if err != nil {
		return nil, err
	}
	// Helm's own cache is not written atomically, so it is left alone.
	if repository.CachePath, err = os.MkdirTemp("", "kubectl-release-index-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(repository.CachePath)
	path, err := repository.DownloadIndexFile()
	if err != nil {
		return nil, fmt.Errorf("cannot read the index of repository %s: %w", entry.URL, err)
	}
	return repo.LoadIndexFile(path)
}

func (l *Loader) download(entry *repo.Entry, address string) ([]byte, error) {
	return l.archives.get(address, func() ([]byte, error) {
		parsed, err := url.Parse(address)
		if err != nil {
			return nil, err
		}
		client, err := getter.All(l.settings).ByScheme(parsed.Scheme)
		if err != nil {
			return nil, err
		}
		body, err := client.Get(address,
			getter.WithURL(entry.URL), // Credentials go to this host only.
			getter.WithBasicAuth(entry.Username, entry.Password),
			getter.WithPassCredentialsAll(entry.PassCredentialsAll),
			getter.WithTLSClientConfig(entry.CertFile, entry.KeyFile, entry.CAFile),
			getter.WithInsecureSkipVerifyTLS(entry.InsecureSkipTLSverify),
		)
		if err != nil {
			return nil, err
		}
		return body.Bytes(), nil
	})
}
