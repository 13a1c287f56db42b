package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
)

const (
	defaultManifest = "release.yaml"
	lockFile        = "release.lock"
)

// manifestFlags say which manifest to read, and which of its releases to take.
type manifestFlags struct {
	*app
	files        []string
	settings     manifest.Settings
	selector     lastFlag
	includeNeeds bool

	valuesFiles []string
	overrides   manifest.Layer
	latest      bool
	forHelmfile helmfileFlags

	// piped is standard input, which can be read only once.
	piped []byte
	// loaded is the manifest that was last loaded, or an empty one.
	loaded *manifest.Manifest
	// passedOver says that a helmfile which merely lies here could not be read.
	passedOver bool
	warned     []string
	// leftOut holds what was reported, since each use and each reading meets it again.
	leftOut []string
}

func newManifestFlags(a *app, cmd *cobra.Command) *manifestFlags {
	f, flags := &manifestFlags{app: a, loaded: &manifest.Manifest{}}, cmd.Flags()
	flags.StringArrayVarP(&f.files, "filename", "f", nil,
		`The manifest or helmfile, a folder, or - for standard input; repeatable (default "`+defaultManifest+`")`)
	flags.StringVarP(&f.settings.Environment, "environment", "e", "", "The manifest's environment to use")
	flags.StringArrayVar(&f.settings.Vars, "var", nil, "Set a variable, as NAME=VALUE; repeatable")
	flags.StringArrayVar(&f.settings.VarFiles, "var-file", nil, "Set variables from a YAML file; repeatable")
	f.forHelmfile.register(flags)
	completeFlag(cmd, "environment", f.environments)
	return f
}

func (f *manifestFlags) registerSelector(flags *pflag.FlagSet) {
	flags.VarP(&f.selector, "selector", "l", "Take the releases whose labels match, as in tier=front or name!=db")
}

// describe tells a request what the manifest that was last loaded says beyond its releases,
// and returns its context.
func (f *manifestFlags) describe(request *planner.Request) string {
	request.Namespaces = f.loaded.Namespaces
	request.Ownership.Owner = f.loaded.Owner
	request.Ownership.Environment = f.loaded.Environment
	request.Ownership.Environments = slices.Collect(maps.Keys(f.loaded.Environments))
	return f.loaded.Context
}

// registerValues adds the flags of the commands that render charts.
func (f *manifestFlags) registerValues(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.valuesFiles, "values", nil, "Add a values file to the one chosen release; repeatable")
	flags.StringArrayVar(&f.overrides.SetFlags, "set", nil,
		"Set values of the one chosen release, as with Helm; repeatable")
	flags.StringArrayVar(&f.overrides.SetStringFlags, "set-string", nil, "The same, as strings")
	flags.BoolVar(&f.latest, "latest", false, "Move to the newest chart version within each range")
	flags.BoolVar(&f.forHelmfile.prepare, "prepare", false, "Run a helmfile's prepare hooks first, which may write")
}

func (f *manifestFlags) parse(settings manifest.Settings) (*manifest.Manifest, error) {
	var sources []manifest.Source
	for _, path := range f.paths() {
		source, err := f.read(path)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	settings.DefaultNamespace = func(context string) string { return f.kube.in(context).namespace() }
	if report := settings.OnLeftOut; report != nil {
		settings.OnLeftOut = func(what string) {
			if !slices.Contains(f.leftOut, what) {
				f.leftOut = append(f.leftOut, what)
				report(what)
			}
		}
	}
	if f.isHelmfile() {
		return f.parseHelmfile(settings)
	}
	if err := f.forHelmfile.checkUnused(); err != nil {
		return nil, err
	}
	if dropped := f.selector.dropped; len(dropped) > 0 {
		f.warnOnce(fmt.Sprintf("only the last -l counts, so %s is ignored; for releases that match all, write -l a=1,b=2, "+
			"and for either of two values -l 'a in (1,2)'", strings.Join(dropped, " and ")))
	}
	return manifest.Parse(sources, settings)
}

// cluster returns the one that the command line and the last loaded manifest choose.
func (f *manifestFlags) cluster() *kubeFlags { return f.kube.in(f.loaded.Context) }

// load reads the manifest.
func (f *manifestFlags) load(namesOnly bool) (*manifest.Manifest, error) {
	settings := f.settings
	settings.NamesOnly = namesOnly
	m, err := f.parse(settings)
	if err != nil {
		return nil, err
	}
	for _, warning := range m.Warnings {
		f.warnOnce(warning)
	}
	f.loaded = m
	return m, f.kube.checkContext(m.Context)
}

// loadIfPresent is load for the commands that need no manifest. A helmfile often cannot be read without
// its environment's variables, and one that merely lies here does not stand in their way. A release.yaml
// does, since it may name another cluster than the current one.
func (f *manifestFlags) loadIfPresent() (*manifest.Manifest, error) {
	if !f.present() {
		return &manifest.Manifest{}, nil
	}
	m, err := f.load(true)
	if err != nil && !f.asked() && f.isHelmfile() {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		f.warnOnce("going on without " + f.label() + ": " + cause)
		f.passedOver, f.loaded = true, &manifest.Manifest{}
		return f.loaded, nil
	}
	return m, err
}

// warnOnce keeps planning again from writing over the terminal UI.
func (f *manifestFlags) warnOnce(warning string) {
	if !slices.Contains(f.warned, warning) {
		f.warned = append(f.warned, warning)
		f.warn("%s", warning)
	}
}

// charts returns a loader that obeys the lock file, if there is one.
func (f *manifestFlags) charts() (loader *charts.Loader, err error) {
	loader = charts.NewLoader()
	loader.Latest = f.latest
	loader.Lock, err = charts.ReadLock(filepath.Join(f.dir(), lockFile))
	if loader.Lock != nil && f.latest {
		err = fmt.Errorf("%s decides the versions; move them with %s lock --latest", lockFile, f.name())
	}
	return loader, err
}
