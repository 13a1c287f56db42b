// Package manifest reads release.yaml into typed releases, and reports all of
// its faults at once with their positions.
//
// The yaml tags are the format. The doc tags describe it, in the JSON Schema and
// in docs/manifest-keys.md.
package manifest

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kubectlrelease/kubectl-release/internal/release"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// APIVersion is the only version of the manifest's format.
const APIVersion = "kubectl-release/v1"

// A Manifest is the desired state of some releases, in one environment.
type Manifest struct {
	Origin
	APIVersion   string                       `yaml:"apiVersion" doc:"The format's version. Absent means kubectl-release/v1."`
	Name         string                       `yaml:"name" doc:"With the environment, the owner of these releases. Needed to find orphans."`
	Context      string                       `yaml:"context" doc:"The kubeconfig context. Another --context is an error, unless --ignore-context."`
	VarFiles     []File                       `yaml:"varFiles" doc:"Files of variables, each a path or {path, optional}. vars go over them."`
	Vars         map[string]Variable          `yaml:"vars" doc:"Variables for ${var.NAME}. Each is a single value, a reference, or {value} with a map or a list."`
	Repositories []Repository                 `yaml:"repositories" doc:"Chart repositories, matched by name or by URL."`
	Namespaces   map[string]release.Namespace `yaml:"namespaces" doc:"Namespaces to create or patch. They are never deleted."`
	Defaults     Defaults                     `yaml:"defaults" doc:"The namespace and any option, for releases that do not set it."`
	Releases     []Release                    `yaml:"releases" doc:"The desired releases."`
	Environments map[string]Environment       `yaml:"environments" doc:"Variations of the manifest, chosen with -e."`

	// Owner names the manifest and its environment, or is empty without a name.
	Owner string `yaml:"-"`
	// Environment is the chosen one, if any.
	Environment string `yaml:"-"`
	// Warnings name what is allowed, and most likely not meant.
	Warnings []string `yaml:"-"`
	// Disabled lists the releases that enabled: false has taken out of Releases.
	Disabled []Release `yaml:"-"`

	// overriddenLabels are the keys of the labels that any environment gives a release.
	overriddenLabels []string
	// elsewhere holds, by name, the environments that have a release which the chosen one lacks.
	elsewhere map[string][]string
	// imported says that it was read from another format.
	imported bool
}

// An Environment is a variation of a manifest.
type Environment struct {
	Extends    []Located                    `yaml:"extends" doc:"Other environments, applied first."`
	Context    string                       `yaml:"context" doc:"Replaces the manifest's context."`
	VarFiles   []File                       `yaml:"varFiles" doc:"Files of variables, over the manifest's variables."`
	Vars       map[string]Variable          `yaml:"vars" doc:"Variables, over the manifest's and over those files."`
	Namespaces map[string]release.Namespace `yaml:"namespaces" doc:"Further namespaces, and labels and annotations over the manifest's."`
	Defaults   Defaults                     `yaml:"defaults" doc:"Defaults, over the manifest's."`
	Releases   map[string]Release           `yaml:"releases" doc:"Changes to releases, by name. Layers of values are added; other keys replace. A new name with a chart or manifests is a release of this environment alone."`
}

// A Repository is a place that holds charts, as it is written.
type Repository struct {
	Origin
	release.Repository
	Username Value `yaml:"username" doc:"The user for basic authentication."`
	Password Value `yaml:"password" doc:"That user's password, best given as a reference."`
}

// State says whether a release should exist.
type State string

// The states of a release.
const (
	Present State = "present"
	Absent  State = "absent"
)

// Defaults hold what a release takes from the manifest unless it says otherwise.
type Defaults struct {
	Namespace string `yaml:"namespace" doc:"The release's namespace. Absent: that of -n, else the context's."`
	release.Options
}

// A Release is one desired Helm release.
type Release struct {
	Origin
	Name      string            `yaml:"name" doc:"The release's name."`
	Chart     string            `yaml:"chart" doc:"A folder, a .tgz, a URL, oci://..., repo/name, or a name with repository."`
	Manifests []Objects         `yaml:"manifests" doc:"Files, folders, kustomizations and inline objects, alone or beside a chart. They are not templates."`
	State     State             `yaml:"state" doc:"absent uninstalls the release, and needs no chart. Default present."`
	Enabled   bool              `yaml:"enabled" doc:"false skips the release, and drops any need of it."`
	Needs     []Located         `yaml:"needs" doc:"Releases to apply first and remove last, as name or namespace/name."`
	Labels    map[string]string `yaml:"labels" doc:"Labels for -l, beside name and namespace. They do not reach the cluster."`
	Commands  []Command         `yaml:"commands" doc:"Programs to run around an install, upgrade or uninstall. Only an approved apply runs them."`
	Layer
	Defaults

	// Layers holds all values in order: the release's own, then its environments'.
	Layers []Layer `yaml:"-"`
	// Source is where Chart, Repository and Version lead.
	Source release.ChartSource `yaml:"-"`
	// After lists the releases that this one needs, directly or through others.
	After []release.ID `yaml:"-"`
	// Vars are the variables for its values and manifests.
	Vars Vars `yaml:"-"`

	// dir is the folder of the file that names the chart.
	dir string
	// fault is set only by Settings.Isolate.
	fault error
	// comparing is that of Settings.
	comparing bool
	// imported is set if another format describes it. Layers then go over its values.
	imported *Import
}

// ID identifies the release in its cluster.
func (r *Release) ID() release.ID { return release.ID{Namespace: r.Namespace, Name: r.Name} }

// Spec returns the release as the engine takes it.
func (r *Release) Spec() release.Spec {
	if r.imported != nil {
		return r.importedSpec()
	}
	return release.Spec{
		ID:       r.ID(),
		Absent:   r.State == Absent,
		Needs:    r.After,
		Options:  r.Options,
		Stated:   slices.Collect(maps.Keys(r.keys)),
		Commands: r.commands(),
		Chart:    r.Source,
		Content:  r,
		Fault:    r.fault,
	}
}

// Specs returns the Spec of each release.
func Specs(releases []Release) []release.Spec {
	specs := make([]release.Spec, len(releases))
	for i := range releases {
		specs[i] = releases[i].Spec()
	}
	return specs
}

// A Layer is a set of values. Its fields merge in order, later over earlier.
type Layer struct {
	ValuesFiles  []File       `yaml:"valuesFiles" doc:"Values files, each a path or {path, optional}."`
	SecretFiles  []File       `yaml:"secretFiles" doc:"Values files that sops decrypts. All that they hold is sensitive."`
	Values       Fragment     `yaml:"values" doc:"Values, written in place."`
	ValuesFrom   []ValuesFrom `yaml:"valuesFrom" doc:"Values in ConfigMaps and Secrets."`
	Set          Assignments  `yaml:"set" doc:"Single values by path, typed as helm --set does unless quoted."`
	SetString    Assignments  `yaml:"setString" doc:"Single values by path, as strings."`
	SetSensitive Assignments  `yaml:"setSensitive" doc:"Single values by path, masked wherever they land."`

	// SetFlags and SetStringFlags are --set and --set-string, in Helm's grammar.
	SetFlags       []string `yaml:"-"`
	SetStringFlags []string `yaml:"-"`
}

// ValuesFrom names values in the cluster.
type ValuesFrom struct {
	Origin
	ConfigMap *KeyRef `yaml:"configMapKeyRef" doc:"A ConfigMap's key."`
	Secret    *KeyRef `yaml:"secretKeyRef" doc:"A Secret's key, merged after the ConfigMap's. All that it holds is sensitive."`
}

// A KeyRef names a key of a ConfigMap or Secret.
type KeyRef struct {
	Name      string `yaml:"name" doc:"The object's name."`
	Key       string `yaml:"key" doc:"The key. In valuesFrom, default values.yaml."`
	Namespace string `yaml:"namespace" doc:"Default: the release's namespace."`
	Optional  bool   `yaml:"optional" doc:"A missing object or key is no error."`
}

// Origin remembers where a map of the manifest and each of its keys stand.
type Origin struct {
	at   yamlfile.Position
	keys map[string]yamlfile.Position
}

// At returns the position of a key, or of the map if it lacks that key.
func (o *Origin) At(key string) yamlfile.Position {
	return cmp.Or(o.keys[key], o.at)
}

func (o *Origin) has(key string) bool {
	_, ok := o.keys[key]
	return ok
}

func (o *Origin) origin() *Origin { return o }
