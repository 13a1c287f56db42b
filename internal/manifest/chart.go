package manifest

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

func exists[P ~string](path P) bool {
	_, err := os.Stat(string(path))
	return err == nil
}

// Pin returns what is written of the version of the release's chart.
func (r *Release) Pin() release.Pin {
	if r.imported != nil {
		return r.imported.Pin
	}
	pin := release.Pin{
		Release: r.ID(), Chart: r.Chart, Text: r.Version, At: r.At("version").String(), NamedAt: r.At("name").String(),
	}
	if r.fault != nil && (r.Chart == "" || r.Version == "" && r.has("version")) {
		pin.Fault = r.fault.Error()
	}
	return pin
}

// repositories returns the declared ones as the engine takes them.
func (d *decoder) repositories(declared []Repository) []release.Repository {
	repositories := make([]release.Repository, len(declared))
	for i, written := range declared {
		repository := written.Repository
		if !release.IsURL(repository.URL) {
			repository.URL = yamlfile.FromDir(filepath.Dir(written.at.File), repository.URL)
		}
		repository.Credentials = func(from release.Reader) (string, string, error) {
			r := d.resolver(from)
			r.secret = true
			username, usernameErr := r.text(written.Username)
			password, passwordErr := r.text(written.Password)
			return username, password, cmp.Or(usernameErr, passwordErr)
		}
		repositories[i] = repository
	}
	return repositories
}

// chartSource works out what a release's chart key means.
func (d *decoder) chartSource(r *Release, repositories []release.Repository) release.ChartSource {
	if _, err := semver.NewConstraint(r.Version); r.Version != "" && err != nil && d.settings.OnLeftOut == nil {
		d.fail(r.At("version"), "version %q is neither a version such as 1.5.0 nor a range such as 1.x", r.Version)
	}
	prefix, name, hasPrefix := strings.Cut(r.Chart, "/")
	writtenAsPath := release.IsPath(r.Chart) || strings.HasSuffix(r.Chart, ".tgz")
	declared := hasPrefix &&
		slices.ContainsFunc(repositories, func(repo release.Repository) bool { return repo.Name == prefix })

	var source release.ChartSource
	switch {
	case release.IsURL(r.Chart):
		source.URL = r.Chart
	case writtenAsPath:
		source.Path = yamlfile.FromDir(r.dir, r.Chart)
	case declared:
		source = release.InRepository(prefix, name, repositories)
	case r.Repository != "" && (r.has("repository") || !hasPrefix):
		source = release.InRepository(r.Repository, r.Chart, repositories)
	case hasPrefix && !strings.Contains(name, "/") && !exists(yamlfile.FromDir(r.dir, prefix)):
		source = release.InRepository(prefix, name, repositories)
	default:
		source.Path = yamlfile.FromDir(r.dir, r.Chart)
	}
	if r.has("repository") && r.Repository != "" && (release.IsURL(r.Chart) || writtenAsPath || declared) {
		d.fail(r.At("repository"), "chart %s already says where it is; remove repository, or give only the chart's name",
			r.Chart)
	}
	source.Repositories = repositories
	return source
}
