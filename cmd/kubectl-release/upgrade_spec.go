package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/helm"
	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// accessFlags say how to reach one repository. To try them on all that Helm knows would hand out the password.
var accessFlags = []string{
	"username", "password", "pass-credentials", "pass-credentials-all", "ca-file", "cert-file", "key-file",
	"insecure-skip-tls-verify", "plain-http",
}

// check refuses what cannot be done in Helm's meaning.
func (f *helmFlags) check(chart string) error {
	for _, name := range accessFlags {
		if chart == "" && f.repository.URL == "" && f.flags.Changed(name) {
			return fmt.Errorf("--%s needs a repository to apply to; give the chart, or add --repo", name)
		}
	}
	if f.serverSide.value == "true" {
		return errors.New("--server-side=true cannot apply: this plugin applies client-side; leave the flag out")
	}
	// Applying client-side takes every field that the chart sets, which is all that this flag asks.
	if f.forceConflicts && f.options.ForceReplace {
		return errors.New("--force-conflicts and --force-replace exclude each other; leave one out")
	}
	if program := f.options.PostRenderer.Command; program != "" {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("--post-renderer takes a program, and not the name of a Helm 4 plugin: %w", err)
		}
	}
	if err := helm.CheckLabels(f.labels); err != nil {
		return fmt.Errorf("--labels: %w", err)
	}
	return nil
}

// spec returns the release that the flags describe. An empty chart stands for the deployed one.
func (f *helmFlags) spec(id release.ID, chart string) (release.Spec, error) {
	spec := release.Spec{ID: id, Options: f.options, OneOff: &f.oneOff, Content: f.values, Chart: f.source(chart)}
	spec.Reuse, spec.RecordLabels, spec.HideNotes = f.reuseRule(), f.labels, f.hideNotes
	spec.Wait = spec.Atomic || f.wait.on()
	spec.WaitForJobs = spec.WaitForJobs && spec.WaitsBesidesJobs()
	spec.MaxHistory = max(spec.MaxHistory, 0)
	spec.CRDs, spec.OnImmutable = release.CRDPolicy(f.crds.value), release.ImmutablePolicy(f.onImmutable.value)
	if f.skipCRDs {
		spec.CRDs = release.CRDsSkip
	}
	spec.Helm = map[string]release.HelmVersion{"3": release.Helm3, "4": release.Helm4}[f.dialect.value]
	spec.Version, spec.Devel = versionFor(spec.Chart, spec.Version, spec.Devel)
	return spec, f.check(chart)
}

// versionFor drops what Helm ignores: --devel beside a version, and both for a file.
func versionFor(source release.ChartSource, version string, devel bool) (string, bool) {
	if source.Path != "" || source.URL != "" && !strings.HasPrefix(source.URL, "oci://") {
		return "", false
	}
	return version, devel && version == ""
}

// reuseRule gives the flags the order of precedence that Helm does.
func (f *helmFlags) reuseRule() release.Reuse {
	switch {
	case f.reset:
		return release.ReuseNothing
	case f.reuse:
		return release.ReuseComputed
	case f.resetThenReuse:
		return release.ReuseOwn
	default:
		return release.ReuseIfNoneGiven
	}
}

func (f *helmFlags) source(chart string) release.ChartSource {
	var source release.ChartSource
	switch {
	case chart == "":
		source = release.ChartSource{Deployed: true, RepositoryURL: f.repository.URL}
	case f.repository.URL != "" && !release.IsPath(chart): // A bare name is no folder here, as in Helm 4.
		source = release.InRepository(f.repository.URL, chart, nil)
	default:
		source = locateChart(chart)
	}
	repository := f.repository
	repository.Name, repository.URL = source.RepositoryName, cmp.Or(repository.URL, source.URL)
	repository.Credentials = func(release.Reader) (string, string, error) { return f.username, f.password, nil }
	source.Repositories = []release.Repository{repository}
	return source
}

func locateChart(chart string) release.ChartSource {
	_, err := os.Stat(chart)
	return release.Located(chart, err == nil)
}

// charts returns a loader that, as Helm does, takes the newest version within a range.
func (f *helmFlags) charts() *charts.Loader {
	loader := charts.NewLoader()
	loader.Latest = true
	if f.cacheDir != "" {
		loader.CacheIn(f.cacheDir)
	}
	return loader
}

// read returns the content of a file of values. Only a regular file is read each time.
func (f *helmFlags) read(name string) (content []byte, err error) {
	if content, known := f.readOnce[name]; known {
		return content, nil
	}
	switch info, missing := os.Stat(name); {
	case name == "-":
		content, err = f.piped()
	case release.IsURL(name):
		content, err = f.charts().Fetch(name)
	case missing == nil && info.Mode().IsRegular():
		return yamlfile.ReadFile(name)
	default:
		content, err = yamlfile.ReadFile(name)
	}
	if err == nil {
		f.readOnce[name] = content
	}
	return content, err
}
