package release

import (
	"path/filepath"
	"slices"
	"strings"
)

// A ChartSource says where a chart is. One of Path, URL and Name is set, or none
// for a release that has only manifests.
type ChartSource struct {
	// Path is a local folder or archive.
	Path string
	// URL is an archive's address or an oci:// reference.
	URL string
	// Name is a chart in the repository at RepositoryURL, or else in the one
	// that Helm knows as RepositoryName.
	Name           string
	RepositoryURL  string
	RepositoryName string

	// Deployed asks for the chart of the deployed revision. The fields above then only
	// say where it may be found.
	Deployed bool

	// Newest moves a range to its newest version at each plan, where it would keep the deployed one.
	Newest bool

	// Repositories are the declared ones, for their credentials.
	Repositories []Repository
}

// Given reports whether there is a chart.
func (s ChartSource) Given() bool { return s.Path != "" || s.Remote() }

// Remote reports whether the chart is not on this machine.
func (s ChartSource) Remote() bool { return s.URL != "" || s.Name != "" }

// A Pin is what a release's files say of the version of its chart.
type Pin struct {
	Release ID
	// Chart and Text are the chart and its version or range, with variables and templates filled in.
	Chart, Text string
	// At is the line of the version, or of the release if it has none of its own. NamedAt is that of its name.
	At, NamedAt string
	// HeldBy is the lock file of helmfile that decides the version, if there is one.
	HeldBy string
	// Fault says why the chart or its version is not known.
	Fault string
}

// A Repository is a place that holds charts.
type Repository struct {
	Name                  string `yaml:"name" doc:"The repo in chart: repo/name."`
	URL                   string `yaml:"url" doc:"An https://, http:// or oci:// address, or a folder that holds charts by name."`
	CAFile                Path   `yaml:"caFile" doc:"Certificates to trust the server by."`
	CertFile              Path   `yaml:"certFile" doc:"A client certificate."`
	KeyFile               Path   `yaml:"keyFile" doc:"The client certificate's key."`
	InsecureSkipTLSVerify bool   `yaml:"insecureSkipTLSVerify" doc:"Do not check the server's certificate."`
	PlainHTTP             bool   `yaml:"plainHTTP" doc:"Reach an OCI registry without TLS."`
	PassCredentials       bool   `yaml:"passCredentials" doc:"Send the credentials to other hosts that the index names, too."`

	// Credentials are read only if the repository is asked for something.
	Credentials func(Reader) (username, password string, err error) `yaml:"-"`
}

// IsURL tells an address from a name or a path.
func IsURL(text string) bool { return strings.Contains(text, "://") }

// IsPath reports whether a chart's name can only be that of a file or folder.
func IsPath(chart string) bool { return filepath.IsAbs(chart) || strings.HasPrefix(chart, ".") }

// Located returns the source of a chart that is named as on Helm's command line, where a
// file or folder of that name wins.
func Located(chart string, exists bool) ChartSource {
	repository, name, inRepository := strings.Cut(chart, "/")
	switch {
	case IsURL(chart):
		return ChartSource{URL: chart}
	case exists, !inRepository, IsPath(chart):
		return ChartSource{Path: chart}
	default:
		return ChartSource{RepositoryName: repository, Name: name}
	}
}

// InRepository returns the source of a chart in a repository that is given by
// its name or its URL.
func InRepository(repository, chart string, declared []Repository) ChartSource {
	source := ChartSource{Repositories: declared}
	i := slices.IndexFunc(declared, func(repo Repository) bool { return repo.Name == repository })
	if i >= 0 {
		repository = declared[i].URL
	}
	switch repository = strings.TrimSuffix(repository, "/"); {
	case strings.HasPrefix(repository, "oci://"):
		source.URL = repository + "/" + chart
	case IsURL(repository):
		source.Name, source.RepositoryURL = chart, repository
	case i >= 0:
		source.Path = filepath.Join(repository, chart)
	default:
		source.Name, source.RepositoryName = chart, repository
	}
	return source
}

// RepositoryFor returns the declared repository that an address lies in, or nil.
func (s ChartSource) RepositoryFor(address string) *Repository {
	var found *Repository
	for i, repo := range s.Repositories {
		if IsURL(repo.URL) && LiesIn(address, repo.URL) && (found == nil || len(repo.URL) > len(found.URL)) {
			found = &s.Repositories[i]
		}
	}
	return found
}

// LiesIn reports whether an address is a repository's, or below it.
func LiesIn(address, repository string) bool {
	return strings.HasPrefix(address+"/", strings.TrimSuffix(repository, "/")+"/")
}
