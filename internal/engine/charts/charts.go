// Package charts finds and loads charts: from disk, HTTP repositories and OCI
// registries.
package charts

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/registry"
	"helm.sh/helm/v3/pkg/repo"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

// A Loader serves one plan: it reads each index and archive once. It is safe
// for concurrent use.
type Loader struct {
	settings *cli.EnvSettings
	indexes  memo[*repo.IndexFile]
	archives memo[[]byte]
}

// NewLoader returns a loader that shares Helm's repositories and logins.
func NewLoader() *Loader { return &Loader{settings: cli.New()} }

// A Request names a chart.
type Request struct {
	manifest.ChartSource
	// Deployed is the chart in use, whose version a range keeps while it fits.
	Deployed *chart.Metadata
}

// A Loaded chart is the caller's own copy.
type Loaded struct {
	*chart.Chart
	// Newer is a version within the range that was passed over, if any.
	Newer string
}

// Load returns a chart that can be installed.
func (l *Loader) Load(request Request) (Loaded, error) {
	loaded, err := l.load(request)
	if err != nil {
		return loaded, err
	}
	metadata := loaded.Metadata
	switch {
	case metadata.APIVersion != chart.APIVersionV1 && metadata.APIVersion != chart.APIVersionV2:
		return loaded, fmt.Errorf("chart %s has apiVersion %s; this plugin installs v1 and v2 charts", metadata.Name, metadata.APIVersion)
	case metadata.Type == "library":
		return loaded, fmt.Errorf("chart %s is a library chart, which cannot be installed", metadata.Name)
	case request.Version != "" && !fits(metadata.Version, request.Version):
		return loaded, fmt.Errorf("chart %s is version %s, and the manifest asks for %s", metadata.Name, metadata.Version, request.Version)
	}
	if err := action.CheckDependencies(loaded.Chart, metadata.Dependencies); err != nil {
		return loaded, fmt.Errorf("chart %s lacks dependencies (%w); run helm dependency build", metadata.Name, err)
	}
	return loaded, nil
}

func (l *Loader) load(request Request) (Loaded, error) {
	var (
		loaded  Loaded
		archive []byte
		err     error
	)
	switch {
	case request.Path != "":
		if loaded.Chart, err = loader.Load(request.Path); err != nil {
			err = fmt.Errorf("chart %s: %w", request.Path, err)
		}
		return loaded, err
	case registry.IsOCI(request.URL):
		archive, loaded.Newer, err = l.fromRegistry(request)
	case request.URL != "":
		archive, err = l.download(&repo.Entry{URL: request.URL}, request.URL)
	default:
		archive, loaded.Newer, err = l.fromRepository(request)
	}
	if err != nil {
		return loaded, err
	}
	if loaded.Chart, err = loader.LoadArchive(bytes.NewReader(archive)); err != nil {
		return loaded, fmt.Errorf("what was downloaded is not a chart: %w", err)
	}
	return loaded, nil
}

func fits(version, wanted string) bool {
	parsed, versionErr := semver.NewVersion(version)
	constraint, rangeErr := semver.NewConstraint(wanted)
	return errors.Join(versionErr, rangeErr) == nil && constraint.Check(parsed)
}

// choose picks one of a chart's versions, which are sorted newest first.
func (r Request) choose(name string, versions []string) (chosen, newer string, err error) {
	wanted := r.Version
	if wanted == "" {
		wanted = "*"
	}
	for _, version := range versions {
		switch {
		case version == wanted:
			return version, "", nil
		case !fits(version, wanted):
		case chosen == "":
			chosen = version
		case r.Deployed != nil && r.Deployed.Name == name && r.Deployed.Version == version:
			chosen, newer = version, chosen
		}
	}
	if chosen == "" {
		return "", "", fmt.Errorf("chart %s has no version that matches %s; the newest are %s", name, wanted, strings.Join(versions[:min(5, len(versions))], ", "))
	}
	return chosen, newer, nil
}

// A memo computes each key's result once.
type memo[T any] struct{ results sync.Map }

func (m *memo[T]) get(key string, compute func() (T, error)) (T, error) {
	once, _ := m.results.LoadOrStore(key, sync.OnceValues(compute))
	return once.(func() (T, error))()
}
