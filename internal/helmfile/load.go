package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/parallel"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// The limits on nested helmfiles. docs/helmfile.md states them.
const (
	maxNesting = 20
	maxFiles   = 2000
)

// A loader reads files into releases, in one environment.
type loader struct {
	Settings
	positions
	evaluator *evaluator
	// withStandIns returns the releases as they come out with other texts in place of the secrets.
	withStandIns func() []*Release

	// selectors are those of the command line.
	selectors []selector
	// visited counts the nested helmfiles, for maxFiles. files counts all that have the environment.
	visited, files int
	environments   map[string]bool
	// repositories are those of all files so far. Once helmfile has added one, Helm knows it.
	repositories []repository
	namespaces   parallel.Memo[string, string]
	warned       map[string]bool
	warnings     []string
}

func newLoader(settings Settings, evaluator *evaluator) *loader {
	return &loader{Settings: settings, evaluator: evaluator, environments: map[string]bool{}, warned: map[string]bool{}}
}

// defaultNamespace asks once for each context, since that reads the kubeconfig.
func (l *loader) defaultNamespace(context string) string {
	namespace, _ := l.namespaces.Get(context, func() (string, error) { return l.DefaultNamespace(context), nil })
	return namespace
}

// warn adds a warning, unless there is one of its kind.
func (l *loader) warn(kind string, at yamlfile.Position, format string, args ...any) {
	if !l.warned[kind] {
		l.warned[kind] = true
		l.warnings = append(l.warnings, at.Errorf(format, args...).Error())
	}
}

// A visit is what a file gets from the command line, or from the helmfile that names it.
type visit struct {
	overrides overrides
	selectors []selector
	// trail holds the files that lead to it.
	trail []string
}

func (l *loader) loadAll(paths []string) (_ []*Release, err error) {
	var v visit
	if v.overrides, err = l.commandLineOverrides(); err != nil {
		return nil, err
	}
	if l.selectors, err = parseSelectors(l.Selectors); err != nil {
		return nil, err
	}
	v.selectors = l.selectors
	return gather(paths, func(path string) ([]*Release, error) { return l.loadPath(path, v) })
}

// gather returns the releases of some paths, or the first error.
func gather(paths []string, load func(string) ([]*Release, error)) (releases []*Release, _ error) {
	for _, path := range paths {
		found, err := load(path)
		if err != nil {
			return nil, err
		}
		releases = append(releases, found...)
	}
	return releases, nil
}

func (l *loader) loadPath(path string, v visit) ([]*Release, error) {
	files := filesAt(path)
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no .yaml or .yaml.gotmpl file", path)
	}
	return gather(files, func(file string) ([]*Release, error) { return l.loadFile(file, v) })
}

// loadFile returns the releases of the helmfiles that a file names, and then its own. As in helmfile,
// one that lacks the environment has none.
func (l *loader) loadFile(path string, v visit) (releases []*Release, _ error) {
	s, err := l.loadState(path, scope{dir: filepath.Dir(path), overrides: v.overrides})
	if err != nil {
		return nil, err
	}
	_, defined := s.Environments[l.Environment]
	fitsAny := v.overrides.given && len(s.Environments) == 0
	if !defined && !fitsAny && l.Environment != defaultEnvironment {
		return nil, nil
	}
	s.KubeContext = cmp.Or(os.Getenv("HELMFILE_KUBE_CONTEXT"), s.KubeContext)
	l.addRepositories(s)
	v.trail = append(slices.Clip(v.trail), path)
	for i := range s.Helmfiles {
		nested, err := l.loadNested(s, &s.Helmfiles[i], v)
		if err != nil {
			return nil, err
		}
		releases = append(releases, nested...)
	}
	l.files++
	own, err := l.releasesOf(s, v.selectors)
	if err != nil {
		return nil, err
	}
	releases = append(releases, own...)
	return releases, l.addSharedCommands(s, releases)
}

func (l *loader) loadNested(parent *state, entry *yaml.Node, outer visit) (_ []*Release, err error) {
	keys, at := nestedKeys{Path: entry.Value}, l.at(entry)
	if entry.Kind != yaml.ScalarNode {
		if keys, err = read[nestedKeys](l, entry); err != nil {
			return nil, err
		}
	}
	v := visit{trail: outer.trail}
	if v.selectors, err = nestedSelectors(keys, outer.selectors); err != nil {
		return nil, at.Errorf("%v", err)
	}
	if keys.Selectors != nil && exclusive(v.selectors, l.selectors) { // helmfile does not even read it.
		return nil, nil
	}
	// Neither the parent's values nor those of the command line reach it.
	values := valuesList{entries: keys.Values, scope: scope{dir: parent.dir}}
	if v.overrides.values, err = l.readValuesList(values); err != nil {
		return nil, err
	}
	v.overrides.given = len(keys.Values) > 0

	paths, err := l.expand(parent.dir, keys.Path, at, parent.MissingFileHandler)
	if err != nil {
		return nil, err
	}
	return gather(paths, func(path string) ([]*Release, error) {
		if err := l.checkNesting(path, v.trail); err != nil {
			return nil, at.Errorf("%v", err)
		}
		return l.loadPath(path, v)
	})
}

func nestedSelectors(keys nestedKeys, outer []selector) ([]selector, error) {
	experimental := os.Getenv("HELMFILE_EXPERIMENTAL")
	explicit := experimental == "true" || strings.Contains(experimental, "explicit-selector-inheritance")
	switch {
	case keys.Selectors != nil && len(*keys.Selectors) > 0 && keys.SelectorsInherited:
		return nil, errors.New("selectors and selectorsInherited exclude each other; remove one")
	case keys.SelectorsInherited, keys.Selectors == nil && !explicit:
		return outer, nil
	case keys.Selectors == nil:
		return nil, nil
	default:
		return parseSelectors(*keys.Selectors)
	}
}

func (l *loader) checkNesting(path string, trail []string) error {
	l.visited++
	files := filesAt(path)
	if start := slices.IndexFunc(trail, func(outer string) bool { return slices.Contains(files, outer) }); start >= 0 {
		return fmt.Errorf("helmfiles form a cycle: %s → %s; remove one of them", strings.Join(trail[start:], " → "), path)
	}
	switch {
	case len(trail) > maxNesting:
		return fmt.Errorf("helmfiles are nested deeper than the limit of %d", maxNesting)
	case l.visited > maxFiles:
		return fmt.Errorf("more than the limit of %d helmfiles are named", maxFiles)
	default:
		return nil
	}
}
