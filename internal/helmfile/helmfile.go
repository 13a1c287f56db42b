// Package helmfile reads a helmfile into the Specs that a manifest gives, with helmfile's own
// defaults and rules. It runs neither helmfile nor helm. What it cannot honour is an error.
//
// A file is rendered and merged part by part into a state (state.go). Each release of a state then
// inherits, is rendered once more, and becomes a Spec whose values are read only when they are needed.
package helmfile

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/suggest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// defaultEnvironment is the one that every helmfile has.
const defaultEnvironment = "default"

// Settings are what reading a helmfile needs from outside it.
type Settings struct {
	Environment string
	// Namespace, if set, is that of every release, as with helmfile's own flag.
	Namespace string
	// Context leaves out the releases that name another.
	Context string
	// CurrentContext is that of the releases which name none.
	CurrentContext string
	// DefaultNamespace returns the namespace of releases that name none, given their context.
	DefaultNamespace func(context string) string
	// Selectors choose the releases that match any of them.
	Selectors []string
	// StateFiles, StateSetString and StateSet override the state values, in this order.
	StateFiles, StateSetString, StateSet []string
	// Stdin is the content of the file "-".
	Stdin []byte
	// Files reads the helmfiles, and the files that their templates draw on, unless those are secret.
	Files yamlfile.Reader

	// NoPrograms keeps templates, sops and vals from running anything. What needs them is an error.
	NoPrograms bool
	// Earlier, if set, spares this reading the programs that other readings have run.
	Earlier Outputs
	// OnSecret, if set, is told each secret as it is read, from any goroutine.
	OnSecret func(secret string)
	// OnLeftOut, if set, lets a placeholder stand in for a secret or a variable that cannot be read.
	OnLeftOut func(what string)
}

// A Helmfile is the releases of some files in one environment.
type Helmfile struct {
	// Releases come after those that they need.
	Releases []*Release
	// Everywhere has those of all contexts. It is set even if they cannot be part of one run.
	Everywhere []*Release
	// Context is the one that the selected releases name, if any.
	Context string
	// Environment is the chosen one, or "" for the default one. Environments are all that the files define.
	Environment  string
	Environments []string
	// Warnings name the keys that have no effect here.
	Warnings []string
}

// A Release is one release of a helmfile.
type Release struct {
	// Its Needs include the releases of earlier files, which helmfile applies first.
	release.Spec
	// Enabled says that its condition holds. Selected says that a selector matches it, or that there is none.
	Enabled, Selected bool
	// Requires are the releases that its own needs lead to.
	Requires []release.ID
	Pin      release.Pin

	at, contextAt yamlfile.Position
	context       string
	needs         []need
	// file counts the files in the order in which helmfile applies them.
	file int
}

// Environment returns the one that is meant, given that of the command line.
func Environment(named string) string {
	return cmp.Or(named, os.Getenv("HELMFILE_ENVIRONMENT"), defaultEnvironment)
}

// Load reads helmfiles, of which each may be a folder of them. Beside an error it returns
// the environments that were found until then.
func Load(paths []string, settings Settings) (*Helmfile, error) {
	settings.Environment = Environment(settings.Environment)
	settings.Namespace = cmp.Or(settings.Namespace, os.Getenv("HELMFILE_NAMESPACE"))
	l := newLoader(settings, newEvaluator(settings))
	l.withStandIns = sync.OnceValue(func() []*Release {
		other := newLoader(settings, l.evaluator.withStandIns())
		releases, _ := other.loadAll(paths) // If that fails, more is masked.
		return releases
	})
	releases, err := l.loadAll(paths)
	h := &Helmfile{Environments: slices.Sorted(maps.Keys(l.environments)), Warnings: l.warnings}
	if settings.Environment != defaultEnvironment {
		h.Environment = settings.Environment
	}
	if err = cmp.Or(l.checkEnvironment(paths[0], h.Environments, err), err); err != nil {
		return h, err
	}
	h.Everywhere = slices.Clone(releases)
	if len(releases) == 0 {
		h.Warnings = append(h.Warnings, paths[0]+" has no releases in environment "+settings.Environment)
	}
	if releases, h.Context, err = inOneCluster(releases, settings.Context, settings.CurrentContext); err != nil {
		return h, err
	}
	for _, r := range releases {
		l.registerDerivedWords(r)
	}
	h.Releases, err = inOrder(releases)
	return h, err
}

// checkEnvironment tells of an environment that no file has, which is the likely cause of any other fault.
func (l *loader) checkEnvironment(path string, defined []string, fault error) error {
	chosen, names := l.Environment, strings.Join(defined, ", ")
	switch {
	case slices.Contains(defined, chosen), fault == nil && l.files > 0:
		return nil
	case chosen == defaultEnvironment && fault != nil && len(defined) > 0:
		return fmt.Errorf("%w\nNo environment was chosen; add -e with one of %s", fault, names)
	case chosen == defaultEnvironment, fault != nil && len(defined) == 0:
		return nil
	default:
		return fmt.Errorf("%s: there is no environment %q; the helmfile has [%s].%s",
			path, chosen, names, suggest.DidYouMean(chosen, defined))
	}
}
