package charts

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/registry"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// identity names a remote chart, whatever its version, without any password.
func (r Request) identity() string {
	return withoutUser(cmp.Or(r.URL, cmp.Or(r.RepositoryURL, r.RepositoryName)+"/"+r.Name))
}

// Place says where a chart is, without any password.
func (r Request) Place() string { return cmp.Or(r.Path, r.identity()) }

func withoutUser(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.User != nil {
		parsed.User = nil
		return parsed.String()
	}
	return address
}

// namesTag reports whether the request's version is a tag in a registry. To Helm,
// whatever reads as one version is, even 1.2, which elsewhere is a range.
func (r Request) namesTag() bool {
	_, err := semver.NewVersion(r.Version)
	return err == nil && !r.noSuchTag && registry.IsOCI(r.URL) && !strings.Contains(path.Base(r.URL), ":")
}

func (r Request) fits(version string) bool { return versions.Fits(r.Version, version, r.Devel) }

// choose picks one of a chart's versions, which are sorted newest first.
func (r Request) choose(name string, published []string) (chosen, newer string, err error) {
	for _, version := range published {
		switch {
		case version == r.Version:
			return version, "", nil
		case !r.fits(version):
		case chosen == "":
			chosen = version
		case r.Deployed != nil && r.Deployed.Name == name && r.Deployed.Version == version:
			chosen, newer = version, chosen
		}
	}
	if chosen == "" {
		stable := "* (pre-releases need " + r.OneOff.Spell(release.SetDevel) + ")"
		return "", "", fmt.Errorf("chart %s has no version that matches %s; the newest are %s",
			name, cmp.Or(r.Version, stable), strings.Join(published[:min(5, len(published))], ", "))
	}
	return chosen, newer, nil
}
