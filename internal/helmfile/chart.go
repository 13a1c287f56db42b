package helmfile

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/vals"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// A repository is one that a state declares.
type repository struct {
	repositoryKeys
	dir string
	// fault is what it has that cannot be honoured.
	fault error
}

func (l *loader) addRepositories(s *state) {
	for i, keys := range s.Repositories {
		node := yamlfile.Child(s.root, "repositories").Content[i]
		l.repositories = append(l.repositories, repository{keys, s.dir, refusals[repositoryKeys](l, node)})
	}
}

// repository returns the last that was declared under a name, those of the release's own state first.
func (d *definition) repository(name string) (repository, bool) {
	for _, ownOnly := range []bool{true, false} {
		for _, r := range slices.Backward(d.repositories) {
			if r.Name == name && (!ownOnly || slices.Contains(d.state.Repositories, r.repositoryKeys)) {
				return r, true
			}
		}
	}
	return repository{}, false
}

// forEngine returns the repository as the engine takes it.
func (r repository) forEngine(e *evaluator) release.Repository {
	path := func(written string) release.Path {
		if written == "" {
			return ""
		}
		return release.Path(yamlfile.FromDir(r.dir, written))
	}
	address := r.URL
	if r.OCI {
		address = "oci://" + strings.TrimPrefix(address, "oci://")
	}
	return release.Repository{
		Name: r.Name, URL: address, CAFile: path(r.CAFile), CertFile: path(r.CertFile), KeyFile: path(r.KeyFile),
		InsecureSkipTLSVerify: r.SkipTLSVerify, PlainHTTP: r.PlainHTTP, PassCredentials: r.PassCredentials,
		Credentials: func(release.Reader) (string, string, error) {
			username, usernameErr := r.credential(e, r.Username, "_USERNAME")
			password, passwordErr := r.credential(e, r.Password, "_PASSWORD")
			return username, password, cmp.Or(usernameErr, passwordErr)
		},
	}
}

// credential falls back on a variable that is named after the repository.
func (r repository) credential(e *evaluator, written, suffix string) (string, error) {
	if !vals.HasReference(written) {
		return cmp.Or(written, os.Getenv(strings.ToUpper(strings.ReplaceAll(r.Name, "-", "_"))+suffix)), nil
	}
	return e.resolveText(r.dir, written)
}

// setChart works out what a release's chart key means.
func (d *definition) setChart(spec *release.Spec, c *content, locked *lock) error {
	at, path := d.where("chart"), yamlfile.FromDir(d.state.dir, d.Chart)
	if d.Chart == "" {
		return at.Errorf("release %s has no chart", d.Name)
	}
	if strings.Contains(d.Chart, "::") {
		return at.Errorf("a chart from go-getter is not supported; check it out, and name its folder")
	}
	info, missing := os.Stat(path)
	switch spec.Chart = release.Located(d.Chart, missing == nil); {
	case spec.Chart.Path == "":
		return d.setRemoteChart(spec, locked)
	case missing != nil && len(d.Hooks)+len(d.state.Hooks) > 0:
		return at.Errorf("there is no %s; if a prepare hook makes it, add --prepare", path)
	case missing != nil:
		return at.Errorf("there is no %s, and it is not written as repository/name", path)
	case info.IsDir() && !exists(filepath.Join(path, "Chart.yaml")):
		spec.Chart, c.objectsIn = release.ChartSource{}, path
	default:
		spec.Chart.Path, spec.Chart.Repositories = path, d.allRepositories()
		spec.DependencyUpdate = !firstSet(d.SkipDeps, d.state.HelmDefaults.SkipDeps)
	}
	return nil
}

func (d *definition) allRepositories() (all []release.Repository) {
	for _, r := range slices.Backward(d.repositories) {
		all = append(all, r.forEngine(d.evaluator))
	}
	return all
}

func (d *definition) setRemoteChart(spec *release.Spec, locked *lock) (err error) {
	source, common := spec.Chart, &d.state.HelmDefaults
	declared, isDeclared := d.repository(source.RepositoryName)
	spec.Version = d.Version
	if isDeclared {
		spec.Verify = spec.Verify || declared.Verify && d.Verify == nil
		if declared.Keyring != "" && d.Keyring == "" {
			spec.Keyring = release.Path(yamlfile.FromDir(declared.dir, declared.Keyring))
		}
		if spec.Version, err = locked.version(source.Name, d.Version); err != nil {
			return d.where("version").Errorf("%v", err)
		}
	} else {
		declared.Name, declared.URL = source.RepositoryName, source.URL
	}
	declared.SkipTLSVerify = declared.SkipTLSVerify || d.InsecureSkipTLSVerify || common.InsecureSkipTLSVerify
	declared.PlainHTTP = declared.PlainHTTP || d.PlainHTTP || common.PlainHTTP
	repositories := []release.Repository{declared.forEngine(d.evaluator)}
	if isDeclared {
		if !release.IsURL(repositories[0].URL) {
			return d.where("chart").Errorf("the url of repository %s has no scheme; add one, or oci: true", declared.Name)
		}
		source = release.InRepository(declared.Name, source.Name, repositories)
	}
	source.Repositories, source.Newest = slices.Concat(repositories, d.allRepositories()), true
	if strings.HasPrefix(source.URL, "oci://") {
		if version, digest, pinned := strings.Cut(spec.Version, "@"); pinned {
			spec.Version, source.URL = version, source.URL+"@"+digest
		} else if version == "latest" {
			spec.Version = ""
		}
	} else if source.URL != "" {
		spec.Version = "" // An archive is whatever version it is.
	}
	spec.Chart, spec.Devel = source, spec.Devel && spec.Version == ""
	return declared.fault
}
