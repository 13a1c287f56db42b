package manifest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// A ChartSource says where a chart is. One of Path, URL and Name is set.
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

	// Version is a version, a range or empty.
	Version   string
	PlainHTTP bool
}

func isURL(text string) bool { return strings.Contains(text, "://") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// chartSource works out what a release's chart key means.
func (d *decoder) chartSource(r *Release, repositories []Repository) ChartSource {
	if _, err := semver.NewConstraint(r.Version); r.Version != "" && err != nil {
		d.fail(r.At("version"), "version %q is neither a version such as 1.5.0 nor a range such as 1.x", r.Version)
	}
	prefix, name, hasPrefix := strings.Cut(r.Chart, "/")
	writtenAsPath := filepath.IsAbs(r.Chart) || strings.HasPrefix(r.Chart, ".") ||
		strings.HasSuffix(r.Chart, ".tgz") || strings.Contains(name, "/")
	declared := slices.ContainsFunc(repositories, func(repo Repository) bool { return repo.Name == prefix })

	var source ChartSource
	switch {
	case isURL(r.Chart):
		source.URL = r.Chart
	case writtenAsPath:
		source.Path = d.path(r.Chart)
	case hasPrefix && declared:
		source = inRepository(prefix, name, repositories)
	case r.Repository != "" && (r.has("repository") || !hasPrefix):
		source = inRepository(r.Repository, r.Chart, repositories)
	case hasPrefix && !exists(d.path(prefix)):
		source = inRepository(prefix, name, repositories)
	default:
		source.Path = d.path(r.Chart)
	}
	if r.has("repository") && (isURL(r.Chart) || writtenAsPath || hasPrefix && declared) {
		d.fail(r.At("repository"), "chart %s already says where it is; remove repository, or give only the chart's name", r.Chart)
	}

	source.Version = r.Version
	source.PlainHTTP = slices.ContainsFunc(repositories, func(repo Repository) bool {
		return repo.PlainHTTP && strings.HasPrefix(source.URL+"/", strings.TrimSuffix(repo.URL, "/")+"/")
	})
	return source
}

func inRepository(repository, chart string, declared []Repository) ChartSource {
	if i := slices.IndexFunc(declared, func(repo Repository) bool { return repo.Name == repository }); i >= 0 {
		repository = declared[i].URL
	}
	repository = strings.TrimSuffix(repository, "/")
	switch {
	case strings.HasPrefix(repository, "oci://"):
		return ChartSource{URL: repository + "/" + chart}
	case isURL(repository):
		return ChartSource{Name: chart, RepositoryURL: repository}
	default:
		return ChartSource{Name: chart, RepositoryName: repository}
	}
}
