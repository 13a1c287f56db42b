package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/engine/render"
	"github.com/kubectlrelease/kubectl-release/internal/git"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// selected returns the chosen releases, for a command that reads no values. With
// -n, only those in that namespace are meant.
func (f *manifestFlags) selected(names ...string) ([]manifest.Release, error) {
	m, err := f.load(true)
	if err != nil {
		return nil, err
	}
	releases, err := m.Select(names, f.selector.value)
	namespace := *f.kube.Namespace
	if err != nil || namespace == "" {
		return releases, err
	}
	releases = slices.DeleteFunc(releases, func(r manifest.Release) bool { return r.Namespace != namespace })
	if len(releases) == 0 {
		return nil, fmt.Errorf("none of the chosen releases is in namespace %s; "+
			"leave out -n, or choose an environment with -e", namespace)
	}
	return releases, nil
}

// choose returns the chosen releases, with the command line's values on top.
func (f *manifestFlags) choose(m *manifest.Manifest, names []string) ([]manifest.Release, error) {
	releases, err := m.Select(names, f.selector.value)
	namespace := *f.kube.Namespace
	inNamespace := func(r manifest.Release) bool { return r.Namespace == namespace }
	if namespace != "" && len(releases) > 0 && !slices.ContainsFunc(releases, inNamespace) {
		f.warnOnce("-n " + namespace + " has no effect, since the manifest names the namespace of each release")
	}
	if err == nil {
		err = f.addValues(releases)
	}
	if err == nil && f.includeNeeds {
		releases = m.WithNeeds(releases)
	}
	return releases, err
}

func (f *manifestFlags) overridesValues() bool {
	return len(f.valuesFiles)+len(f.overrides.SetFlags)+len(f.overrides.SetStringFlags) > 0
}

// addValues gives the command line's values, if there are any, to the one chosen release.
func (f *manifestFlags) addValues(releases []manifest.Release) error {
	if !f.overridesValues() {
		return nil
	}
	if len(releases) != 1 || !releases[0].Source.Given() {
		return errors.New("--values, --set and --set-string need exactly one release, with a chart; name it")
	}
	layer := f.overrides
	for _, path := range f.valuesFiles {
		layer.ValuesFiles = append(layer.ValuesFiles, manifest.File{Path: release.Path(path)})
	}
	releases[0].Layers = append(slices.Clip(releases[0].Layers), layer)
	return nil
}

// forRendering returns the chosen releases, and gives offline their charts.
func (f *manifestFlags) forRendering(
	ctx context.Context, offline *render.Offline, names []string,
) ([]manifest.Release, error) {
	if err := f.prepare(ctx, names); err != nil {
		return nil, err
	}
	m, err := f.load(false)
	if err != nil {
		return nil, err
	}
	if offline.Charts, err = f.charts(); err != nil {
		return nil, err
	}
	return f.choose(m, names)
}

// find returns releases for the commands that need no manifest. One that is there
// still says where its releases live, and how to treat them. With -n, only a
// release in that namespace is meant.
func (f *manifestFlags) find(names ...string) (releases []manifest.Release, err error) {
	m, err := f.loadIfPresent()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if namespace := *f.kube.Namespace; namespace != "" && !strings.Contains(name, "/") {
			name = namespace + "/" + name
		}
		found, err := m.FindOrAssume(name, cmp.Or(m.Defaults.Namespace, f.cluster().namespace()))
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(releases, func(r manifest.Release) bool { return r.ID() == found.ID() }) {
			releases = append(releases, found)
		}
	}
	return releases, nil
}

// isolating reads a manifest again that has failed to load. If the fault lies with some of the
// chosen releases, it returns the manifest, so that a plan can show the others.
func (f *manifestFlags) isolating(fault error, names []string) (*manifest.Manifest, error) {
	if f.isHelmfile() { // The faults of its releases wait for their plans anyway.
		return nil, fault
	}
	f.settings.Isolate = true
	defer func() { f.settings.Isolate = false }()
	m, err := f.load(false)
	if err != nil {
		return nil, fault
	}
	chosen, _ := f.choose(m, names) // The first fault is the one to report.
	if !slices.ContainsFunc(manifest.Specs(chosen), func(spec release.Spec) bool { return spec.Fault != nil }) {
		return nil, fault
	}
	return m, nil
}

// fromManifest makes the manifest's chosen releases the goals.
func (s *session) fromManifest(names []string) goalSource {
	var prepared bool
	return func(ctx context.Context, request *planner.Request) (string, error) {
		if !prepared { // Planning again must not write, nor print over the terminal UI.
			if err := s.manifest.prepare(ctx, names); err != nil {
				return "", err
			}
		}
		prepared, request.Prepared = true, s.manifest.forHelmfile.prepare
		m, err := s.manifest.load(false)
		if err != nil && request.PlanOnly {
			m, err = s.manifest.isolating(err, names)
		}
		if err != nil {
			return "", err
		}
		if request.Ownership.Prune && m.Owner == "" {
			if s.manifest.isHelmfile() {
				return "", errors.New("--prune cannot know a helmfile's former releases; give each installed: false")
			}
			return "", errors.New("--prune needs the manifest to have a name, by which it knows its releases")
		}
		releases, err := s.manifest.choose(m, names)
		if err != nil {
			return "", err
		}
		for _, spec := range manifest.Specs(releases) {
			request.Goals = append(request.Goals, planner.Goal{Spec: spec})
		}
		request.Ownership.Listed = m.Listed()
		request.Commit = sync.OnceValue(func() string { return git.Head(context.WithoutCancel(ctx), s.manifest.dir()) })
		request.Charts, err = s.manifest.charts()
		return s.manifest.describe(request), err
	}
}
