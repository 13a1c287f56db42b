package charts

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"helm.sh/helm/v3/pkg/repo"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/suggest"
)

// access returns how to reach an address: as the manifest's repository that it
// lies in says, or else as Helm's does, or else without credentials.
func (l *Loader) access(request Request, address string) (found *repo.Entry, err error) {
	defer func() { request.learnPasswords(found) }()
	if declared := request.RepositoryFor(address); declared != nil {
		entry, err := request.declaredOver(repo.Entry{URL: declared.URL}, declared)
		if err != nil || *entry != (repo.Entry{URL: declared.URL}) {
			return entry, err
		}
	}
	known, err := l.helmRepositories()
	for _, entry := range known {
		if release.LiesIn(address, withoutUser(entry.URL)) {
			return withUserApart(*entry), nil
		}
	}
	return &repo.Entry{URL: address}, err
}

// declaredOver returns an entry with all that is declared of how to reach it.
func (r Request) declaredOver(entry repo.Entry, declared *release.Repository) (*repo.Entry, error) {
	username, password, err := declared.Credentials(r.Reader)
	entry.Username = cmp.Or(username, entry.Username)
	entry.Password = cmp.Or(strings.TrimRight(password, "\r\n"), entry.Password)
	entry.PassCredentialsAll = entry.PassCredentialsAll || declared.PassCredentials
	entry.CAFile = cmp.Or(string(declared.CAFile), entry.CAFile)
	entry.CertFile = cmp.Or(string(declared.CertFile), entry.CertFile)
	entry.KeyFile = cmp.Or(string(declared.KeyFile), entry.KeyFile)
	entry.InsecureSkipTLSverify = entry.InsecureSkipTLSverify || declared.InsecureSkipTLSVerify
	return &entry, err
}

// overriding returns one of Helm's repositories with what a command line says of it.
func (r Request) overriding(entry repo.Entry) (*repo.Entry, error) {
	for i, declared := range r.Repositories {
		if declared.Name == entry.Name {
			return r.declaredOver(entry, &r.Repositories[i])
		}
	}
	return &entry, nil
}

// withUserApart moves the credentials in a repository's address to their own
// fields, where they serve an address that is spelt without them.
func withUserApart(entry repo.Entry) *repo.Entry {
	if parsed, err := url.Parse(entry.URL); err == nil && parsed.User != nil && entry.Username == "" {
		entry.Password, _ = parsed.User.Password()
		entry.Username = parsed.User.Username()
		entry.URL = withoutUser(entry.URL)
	}
	return &entry
}

// learnPasswords lets a server's echo of a password be masked.
func (r Request) learnPasswords(entry *repo.Entry) {
	if r.Reader.OnSecret == nil {
		return
	}
	r.Reader.OnSecret(entry.Password)
	if parsed, err := url.Parse(entry.URL); err == nil {
		password, _ := parsed.User.Password()
		r.Reader.OnSecret(password)
	}
}

func (l *Loader) helmRepositories() ([]*repo.Entry, error) {
	known, err := repo.LoadFile(l.settings.RepositoryConfig)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return known.Repositories, err
}

// repository returns how to reach the repository that holds a chart.
func (l *Loader) repository(request Request) (*repo.Entry, error) {
	if request.RepositoryURL != "" {
		found, err := l.access(request, request.RepositoryURL)
		entry := *found
		entry.URL = request.RepositoryURL
		return &entry, err
	}
	known, err := l.helmRepositories()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range known {
		if entry.Name == request.RepositoryName {
			entry, err = request.overriding(*entry)
			request.learnPasswords(entry)
			return entry, err
		}
		names = append(names, entry.Name)
	}
	return nil, fmt.Errorf("%q is neither a folder nor a known repository; %s, or run helm repo add.%s",
		request.RepositoryName, request.OneOff.HowTo(release.SetRepository),
		suggest.DidYouMean(request.RepositoryName, names))
}
