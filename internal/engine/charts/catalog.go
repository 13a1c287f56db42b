package charts

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/registry"

	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// A Catalog is what is published of one chart.
type Catalog struct {
	// Versions is not empty.
	Versions versions.List
	// Deprecated is what the newest version says, as with Helm.
	Deprecated bool
}

// Listed reports whether the chart lies in a repository or a registry, which can list its versions.
func (r Request) Listed() bool { return r.Name != "" || registry.IsOCI(r.URL) }

// ChartName returns the name of a chart that is Listed.
func (r Request) ChartName() string {
	name, _, _ := r.reference()
	return cmp.Or(r.Name, name)
}

// Fixed reports whether the chart's address names a tag or a digest, and returns the tag as a version.
func (r Request) Fixed() (version string, fixed bool) {
	_, tag, digest := r.reference()
	return strings.ReplaceAll(tag, "_", "+"), tag != "" || digest != ""
}

// reference splits the last part of an OCI address, name:tag@digest.
func (r Request) reference() (name, tag, digest string) {
	if !registry.IsOCI(r.URL) {
		return "", "", ""
	}
	tagged, digest, _ := strings.Cut(path.Base(r.URL), "@")
	name, tag, _ = strings.Cut(tagged, ":")
	return name, tag, digest
}

// Catalog asks for the versions of a chart that is Listed.
func (l *Loader) Catalog(request Request) (catalog Catalog, _ error) {
	if request.URL != "" {
		return l.registryCatalog(request)
	}
	entry, err := l.repository(request)
	if err != nil {
		return catalog, err
	}
	published, err := l.published(entry, request.Name)
	if err != nil {
		return catalog, err
	}
	catalog.Deprecated = strings.EqualFold(string(published[0].Deprecated), "true")
	for _, p := range published {
		listed := versions.Published{Version: p.Version, AppVersion: string(p.AppVersion)}
		if created, err := time.Parse(time.RFC3339, string(p.Created)); err == nil && !created.IsZero() {
			listed.Date = created.Format(time.DateOnly)
		}
		if len(catalog.Versions) == 0 || catalog.Versions[len(catalog.Versions)-1].Version != p.Version {
			catalog.Versions = append(catalog.Versions, listed)
		}
	}
	return catalog, nil
}

func (l *Loader) registryCatalog(request Request) (catalog Catalog, _ error) {
	folder, _ := path.Split(request.URL)
	request.URL = folder + request.ChartName()
	entry, err := l.access(request, request.URL)
	if err != nil {
		return catalog, err
	}
	client, err := l.registryClient(request, entry)
	if err != nil {
		return catalog, err
	}
	tags, err := client.tags(strings.TrimPrefix(request.URL, "oci://"))
	if err == nil && len(tags) == 0 {
		err = errors.New("none of its tags is a version such as 1.5.0")
	}
	if err != nil {
		return catalog, fmt.Errorf("cannot list the versions of %s: %w", request.identity(), err)
	}
	for _, tag := range tags {
		catalog.Versions = append(catalog.Versions, versions.Published{Version: tag})
	}
	// Only the chart itself tells. If it cannot be pulled, the versions are still worth having.
	request.Version, request.Verify = tags[0], false
	if newest, _, err := l.obtain(request, LockEntry{}); err == nil {
		if c, err := newest.open(request); err == nil {
			l.cache.store(request, tags[0], newest)
			catalog.Deprecated = c.Metadata.Deprecated
		}
	}
	return catalog, nil
}
