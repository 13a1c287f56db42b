// Package charts finds and loads charts: from disk, HTTP repositories and OCI
// registries, through a cache and a lock file.
package charts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/helmpath"
	"oras.land/oras-go/v2/errdef"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/versions"
)

// A Loader serves one command: it reads each index and archive once. It is safe
// for concurrent use.
type Loader struct {
	// Lock, if there is one, decides the version of every remote chart.
	Lock *Lock
	// Latest moves to the newest version within each range, and asks the
	// repository even for a version that is in the cache.
	Latest bool

	settings *cli.EnvSettings
	cache    cache
	indexes  *parallel.Memo[string, *index]
	archives *parallel.Memo[string, archive]
}

// NewLoader returns a loader that shares Helm's repositories, logins and plugins.
func NewLoader() *Loader {
	return &Loader{
		settings: cli.New(), cache: cache{helmpath.CachePath("kubectl-release")},
		indexes: &parallel.Memo[string, *index]{}, archives: &parallel.Memo[string, archive]{},
	}
}

// With returns a loader that obeys another lock, and shares what this one has read.
func (l *Loader) With(lock *Lock) *Loader {
	other := *l
	other.Lock = lock
	return &other
}

// CacheIn keeps archives below another folder than Helm's cache.
func (l *Loader) CacheIn(dir string) { l.cache = cache{filepath.Join(dir, "kubectl-release")} }

// A Request names a chart.
type Request struct {
	release.ChartSource
	Version string
	Devel   bool
	// Verify asks for a provenance file that Keyring vouches for.
	Verify  bool
	Keyring string
	// FetchDependencies adds the subcharts that the chart lacks.
	FetchDependencies bool

	// Deployed is the chart in use, whose version a range keeps while it fits.
	Deployed *release.ChartVersion
	// Reader reads the credentials of repositories.
	Reader release.Reader
	// OneOff words the advice in errors.
	OneOff *release.OneOff

	// noSuchTag says that the registry has no tag of the name Version.
	noSuchTag bool
}

// RequestFor returns the request for a release's chart.
func RequestFor(spec release.Spec, reader release.Reader) Request {
	return Request{
		ChartSource:       spec.Chart,
		Version:           spec.Version,
		Devel:             spec.Devel,
		Verify:            spec.Verify,
		Keyring:           string(spec.Keyring),
		FetchDependencies: spec.DependencyUpdate,
		Reader:            reader,
		OneOff:            spec.OneOff,
	}
}

// A Loaded chart is the caller's own copy.
type Loaded struct {
	*chart.Chart
	// Newer is a version within the range that was passed over, if any.
	Newer string
}

// Load returns a chart that can be installed.
func (l *Loader) Load(request Request) (Loaded, error) {
	loaded, err := l.load(request, 0)
	if err != nil {
		return loaded, err
	}
	metadata := loaded.Metadata
	switch {
	case metadata.APIVersion != chart.APIVersionV1 && metadata.APIVersion != chart.APIVersionV2:
		return loaded, fmt.Errorf("chart %s has apiVersion %s; this plugin installs v1 and v2 charts",
			metadata.Name, metadata.APIVersion)
	case metadata.Type == "library":
		return loaded, fmt.Errorf("chart %s is a library chart, which cannot be installed", metadata.Name)
	case request.Version != "" && !request.namesTag() && !request.fits(metadata.Version):
		return loaded, fmt.Errorf("chart %s is version %s, and %s asks for %s",
			metadata.Name, metadata.Version, request.OneOff.Spell(release.SetVersion), request.Version)
	}
	if err := action.CheckDependencies(loaded.Chart, metadata.Dependencies); err != nil {
		return loaded, fmt.Errorf("chart %s lacks dependencies (%w); run helm dependency build, or %s",
			metadata.Name, err, request.OneOff.HowTo(release.SetDependencyUpdate))
	}
	return loaded, nil
}

func (l *Loader) load(request Request, depth int) (loaded Loaded, err error) {
	if request.Remote() {
		loaded, err = l.loadRemote(request)
	} else {
		loaded.Chart, err = loadLocal(request)
	}
	if err == nil && request.FetchDependencies {
		err = l.addDependencies(loaded.Chart, request, depth)
	}
	return loaded, err
}

func loadLocal(request Request) (*chart.Chart, error) {
	if request.Verify {
		content, err := os.ReadFile(request.Path)
		if err != nil {
			return nil, fmt.Errorf("verify needs a packaged chart: %w", err)
		}
		provenance, _ := os.ReadFile(request.Path + ".prov") // verify reports that there is none.
		if err := verify(archive{content, provenance}, filepath.Base(request.Path), request.Keyring); err != nil {
			return nil, err
		}
	}
	c, err := loader.Load(request.Path)
	if err != nil {
		return nil, fmt.Errorf("chart %s: %w", request.Path, err)
	}
	return c, nil
}

func (l *Loader) loadRemote(request Request) (Loaded, error) {
	locked, err := l.Lock.entry(request)
	if err != nil {
		return Loaded{}, err
	}
	found, newer, err := l.obtain(request, locked)
	mayBeRange := request.namesTag() && !versions.IsExact(request.Version) && locked.Digest == ""
	if errors.Is(err, errdef.ErrNotFound) && mayBeRange {
		request.noSuchTag = true // Helm stops here, but manifests rely on the range.
		found, newer, err = l.obtain(request, locked)
	}
	if err != nil {
		return Loaded{}, err
	}
	c, err := found.open(request)
	if err != nil {
		return Loaded{}, err
	}
	version := c.Metadata.Version
	if request.namesTag() { // Only the tag finds it again, whatever version it holds.
		version = cmp.Or(locked.Version, request.Version)
	}
	l.cache.store(request, version, found)
	l.Lock.note(request, version, digestOf(found.content))
	return Loaded{c, newer}, nil
}

// An archive is a packaged chart, with its provenance file if that was asked for.
type archive struct{ content, provenance []byte }

// open loads the chart, and verifies it if the request says so.
func (a archive) open(request Request) (*chart.Chart, error) {
	c, err := loader.LoadArchive(bytes.NewReader(a.content))
	if err != nil {
		return nil, fmt.Errorf("%s is not a chart: %w", request.identity(), err)
	}
	if request.Verify {
		err = verify(a, c.Name()+"-"+c.Metadata.Version+".tgz", request.Keyring)
	}
	return c, err
}

// cached returns an archive from the cache. No digest covers its provenance
// file, which may be damaged or by a retired key, so that must verify.
func (l *Loader) cached(request Request, digest string) (archive, bool) {
	found, ok := l.cache.load(digest)
	if ok && request.Verify {
		_, err := found.open(request)
		ok = err == nil
	}
	return found, ok
}

// obtain returns the archive from the cache if it is pinned, and else from its
// source.
func (l *Loader) obtain(request Request, locked LockEntry) (found archive, newer string, err error) {
	if l.Latest {
		request.Deployed = nil
	}
	digest := locked.Digest
	if locked.Version != "" {
		request.Version = locked.Version
	} else if !l.Latest && l.Lock == nil { // A lock must hold what others will be served.
		digest = l.cache.pinned(request)
	}
	if cached, ok := l.cached(request, digest); ok {
		return cached, "", nil
	}

	if request.URL == "" {
		found, newer, err = l.fromRepository(request)
	} else {
		found, newer, err = l.fromURL(request)
	}
	if got := digestOf(found.content); err == nil && locked.Digest != "" && got != locked.Digest {
		err = fmt.Errorf(
			"chart %s %s is not the one in %s: its digest is %s, not %s. "+
				"If it was published again on purpose, run lock --latest",
			request.identity(), locked.Version, l.Lock.path, got, locked.Digest)
	}
	return found, newer, err
}
