package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectlrelease/kubectl-release/internal/engine/charts"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planfile"
	"github.com/kubectlrelease/kubectl-release/internal/engine/planner"
	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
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

	// piped is standard input, which can be read only once.
	piped []byte
	// loaded is the manifest that was last loaded, or an empty one.
	loaded *manifest.Manifest
	warned []string
	// leftOut holds what was reported, since each use and each reading meets it again.
	leftOut []string
}

func newManifestFlags(a *app, cmd *cobra.Command) *manifestFlags {
	f, flags := &manifestFlags{app: a, loaded: &manifest.Manifest{}}, cmd.Flags()
	flags.StringArrayVarP(&f.files, "filename", "f", nil,
		`The manifest, a folder, or - for standard input; repeatable (default "`+defaultManifest+`")`)
	flags.StringVarP(&f.settings.Environment, "environment", "e", "", "The manifest's environment to use")
	flags.StringArrayVar(&f.settings.Vars, "var", nil, "Set a variable, as NAME=VALUE; repeatable")
	flags.StringArrayVar(&f.settings.VarFiles, "var-file", nil, "Set variables from a YAML file; repeatable")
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
	request.Ownership.Environment = f.settings.Environment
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
}

// yamlName matches the names of YAML files that are not hidden, as .sops.yaml is.
var yamlName = regexp.MustCompile(`(?i)^[^.].*\.ya?ml$`)

// named returns the files and folders of -f, or else the default.
func (f *manifestFlags) named() []string {
	if len(f.files) == 0 {
		return []string{defaultManifest}
	}
	return f.files
}

// paths returns the manifest's files. A folder stands for its release.yaml, or
// without one for all of its YAML files.
func (f *manifestFlags) paths() []string {
	var paths []string
	for i, path := range f.named() {
		if slices.Index(f.named(), path) < i { // To complete, cobra parses the flags twice.
			continue
		}
		entries, err := os.ReadDir(path)
		var found []string
		for _, entry := range entries {
			if !entry.IsDir() && yamlName.MatchString(entry.Name()) {
				found = append(found, filepath.Join(path, entry.Name()))
			}
		}
		if own := filepath.Join(path, defaultManifest); err != nil {
			found = []string{path}
		} else if len(found) == 0 || slices.Contains(found, own) {
			found = []string{own}
		}
		paths = append(paths, found...)
	}
	return paths
}

// dir is the first file's folder, where the lock file is.
func (f *manifestFlags) dir() string { return filepath.Dir(f.paths()[0]) }

func (f *manifestFlags) present() bool {
	_, err := os.Stat(defaultManifest)
	return err == nil || len(f.files) > 0 || f.settings.Environment != ""
}

// title names the manifest and its environment, if there are any.
func (f *manifestFlags) title() (words []string) {
	if f.present() {
		words = append(words, f.paths()[0])
	}
	if f.settings.Environment != "" {
		words = append(words, f.settings.Environment)
	}
	return words
}

func (f *manifestFlags) read(path string) (source manifest.Source, err error) {
	if path == "-" {
		if f.piped == nil {
			f.piped, err = yamlfile.ReadAll("stdin", f.in)
		}
		return manifest.Source{Name: "stdin", Content: f.piped}, err
	}
	content, err := yamlfile.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return source, fmt.Errorf("there is no %s; write one with %s init, or name another with -f", path, f.name())
	}
	if planfile.Is(content) {
		return source, fmt.Errorf("%s is a saved plan, not a manifest; use apply --plan %[1]s", path)
	}
	return manifest.Source{Name: path, Content: content}, err
}

func (f *manifestFlags) parse(settings manifest.Settings) (*manifest.Manifest, error) {
	if dropped := f.selector.dropped; len(dropped) > 0 {
		f.warnOnce(fmt.Sprintf("only the last -l counts, so %s is ignored; for releases that match all, write -l a=1,b=2, "+
			"and for either of two values -l 'a in (1,2)'", strings.Join(dropped, " and ")))
	}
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

// lacksEnvironment reports whether the manifest is sound, and does not have the chosen environment.
func (f *manifestFlags) lacksEnvironment() bool {
	settings := f.settings
	settings.Environment, settings.NamesOnly, settings.OnLeftOut = "", true, func(string) {}
	m, err := f.parse(settings)
	if err != nil || f.settings.Environment == "" {
		return false
	}
	_, has := m.Environments[f.settings.Environment]
	return !has
}

// eachEnvironment visits the manifest in the environment of -e, or else as it
// stands, if it has a meaning so, and in every environment. It reports each fault once.
func (f *manifestFlags) eachEnvironment(visit func(label string, m *manifest.Manifest) error) error {
	environments := []string{f.settings.Environment}
	if f.settings.Environment == "" {
		settings := f.settings
		settings.NamesOnly = true
		m, err := f.parse(settings)
		if unchosen, is := errors.AsType[*manifest.NoEnvironmentError](err); is {
			environments = unchosen.Environments
		} else if err != nil {
			_, all := f.parse(f.settings)
			return cmp.Or(all, err)
		} else {
			environments = append(environments, slices.Sorted(maps.Keys(m.Environments))...)
		}
	}
	var errs []error
	seen := map[string]bool{}
	for _, environment := range environments {
		settings, label := f.settings, f.paths()[0]
		settings.Environment = environment
		if environment != "" {
			label = "environment " + environment
		}
		m, err := f.parse(settings)
		if err == nil {
			err = visit(label, m)
		}
		if _, unchosen := errors.AsType[*manifest.NoEnvironmentError](err); err == nil || unchosen || seen[err.Error()] {
			continue
		}
		seen[err.Error()] = true
		if environment != "" {
			err = fmt.Errorf("in %s: %w", label, err)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
