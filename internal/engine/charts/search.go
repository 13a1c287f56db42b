package charts

import (
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// Find looks for a chart that was deployed: where the request says, if it does, and then in Helm's
// repositories. It returns the request that gives a chart which passes the check. If there is none,
// it says what failed in each place that may have had it.
func (l *Loader) Find(
	request Request, wanted release.ChartVersion, check func(*chart.Chart) error,
) (found *Request, failures []error) {
	request.Version = wanted.Version
	var places []release.ChartSource
	if request.RepositoryURL != "" && request.Name == "" {
		request.ChartSource = release.InRepository(request.RepositoryURL, wanted.Name, request.Repositories)
	}
	if request.Given() {
		places = append(places, request.ChartSource)
	}
	known, err := l.helmRepositories()
	if err != nil {
		failures = append(failures, err)
	}
	for _, entry := range known {
		places = append(places, release.ChartSource{RepositoryName: entry.Name, Name: wanted.Name})
	}
	for _, request.ChartSource = range places {
		loaded, err := l.Load(request)
		if err == nil {
			err = check(loaded.Chart)
		}
		if err == nil {
			return &request, nil
		}
		if !IsAbsent(err) {
			failures = append(failures, fmt.Errorf("%s: %w", request.Place(), err))
		}
	}
	return nil, failures
}

// Locate returns the first of Helm's repositories that has a chart in a version,
// or "" for none. One that cannot be read has none. The address has no password.
func (l *Loader) Locate(name, version string) (repository, address string) {
	known, _ := l.helmRepositories()
	for _, entry := range known {
		published, _ := l.published(entry, name)
		if slices.ContainsFunc(published, func(p publication) bool { return p.Version == version }) {
			return entry.Name, withoutUser(entry.URL)
		}
	}
	return "", ""
}

// Repositories returns the names of the repositories that Helm knows.
func (l *Loader) Repositories() (names []string, _ error) {
	known, err := l.helmRepositories()
	for _, entry := range known {
		names = append(names, entry.Name)
	}
	return names, err
}
