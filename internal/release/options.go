package release

import (
	"path"
	"time"

	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
)

// Options tune how a release is planned and applied. The tags are the manifest's keys,
// and their descriptions in its schema and in the manual.
type Options struct {
	Repository       string `yaml:"repository" doc:"The repository of a chart that is given by name: a name or a URL."`
	Version          string `yaml:"version" doc:"A version or a range. A range keeps the deployed version while it fits."`
	Devel            bool   `yaml:"devel" doc:"Let a range take pre-releases too."`
	Verify           bool   `yaml:"verify" doc:"Refuse a chart whose provenance file the keyring does not vouch for."`
	Keyring          Path   `yaml:"keyring" doc:"The public keys for verify. Default ~/.gnupg/pubring.gpg."`
	DependencyUpdate bool   `yaml:"dependencyUpdate" doc:"Fetch the dependencies that a chart lacks. Its folder is not changed."`

	ReuseValues          bool        `yaml:"reuseValues" doc:"Keep the live release's values below the manifest's, on the new chart's defaults."`
	SkipSchemaValidation bool        `yaml:"skipSchemaValidation" doc:"Do not check values against the chart's schema."`
	SensitivePaths       []diff.Path `yaml:"sensitivePaths" doc:"Paths of values to mask."`

	Helm                HelmVersion       `yaml:"helm" doc:"3 or 4: which Helm's way of rendering it gets. Default: that of the deployed revision, or 3."`
	EnableDNS           bool              `yaml:"enableDNS" doc:"Let templates call getHostByName."`
	RenderSubchartNotes bool              `yaml:"renderSubchartNotes" doc:"Add the notes of subcharts to the chart's."`
	CommonLabels        map[string]string `yaml:"commonLabels" doc:"Labels for every object, hook and pod template, and never for a selector."`
	CommonAnnotations   map[string]string `yaml:"commonAnnotations" doc:"Annotations for every object and hook."`
	Patches             []Patch           `yaml:"patches" doc:"kustomize patches for the rendered objects, hooks aside."`
	PostRenderer        PostRenderer      `yaml:"postRenderer" doc:"A program that rewrites the rendered objects, hooks aside."`

	CreateNamespace           bool      `yaml:"createNamespace" doc:"Create the namespace if it is absent. Default true."`
	Wait                      bool      `yaml:"wait" doc:"Wait until the objects are ready. Default true."`
	WaitForJobs               bool      `yaml:"waitForJobs" doc:"Also wait until the release's Jobs have finished."`
	WaitFor                   []WaitFor `yaml:"waitFor" doc:"Further objects to wait for, such as those that an operator makes."`
	Timeout                   Duration  `yaml:"timeout" doc:"The limit for each hook and for the wait. A bare number is seconds. Default 5m."`
	Atomic                    bool      `yaml:"atomic" doc:"Undo the release if it fails. Implies wait."`
	Test                      bool      `yaml:"test" doc:"Run the chart's tests after each install and upgrade. If one fails, so does the release. Implies wait."`
	CleanupOnFail             bool      `yaml:"cleanupOnFail" doc:"Delete the objects that a failed upgrade or rollback created."`
	ForceReplace              bool      `yaml:"forceReplace" doc:"Overwrite changed objects whole, dropping what others added, instead of patching them."`
	RecreatePods              bool      `yaml:"recreatePods" doc:"Delete the pods of the release's workloads at each upgrade or rollback."`
	NoHooks                   bool      `yaml:"noHooks" doc:"Run no hooks."`
	DisableOpenAPIValidation  bool      `yaml:"disableOpenAPIValidation" doc:"Do not report fields that the server does not know."`
	TakeOwnership             bool      `yaml:"takeOwnership" doc:"Adopt objects that exist and are not this release's."`
	ImpersonateServiceAccount string    `yaml:"impersonateServiceAccount" doc:"Act as this service account: name, or namespace/name."`
	MaxHistory                int       `yaml:"maxHistory" doc:"How many revisions to keep; 0 keeps all. Default 10."`
	Description               string    `yaml:"description" doc:"The description of new revisions."`

	CRDs          CRDPolicy       `yaml:"crds" doc:"For the chart's crds folder: create missing ones (default), also update them, or skip."`
	Drift         DriftPolicy     `yaml:"drift" doc:"When only the cluster changed: repair (default), report or ignore. An upgrade always undoes drift."`
	IgnoreFields  []IgnoreRule    `yaml:"ignoreFields" doc:"Fields that are neither compared nor overwritten: a path, or {kind, name, paths}."`
	OnImmutable   ImmutablePolicy `yaml:"onImmutable" doc:"When an immutable field changes: block (default), or recreate the object."`
	Allow         []Allowance     `yaml:"allow" doc:"Codes of findings to go on despite."`
	KeepResources bool            `yaml:"keepResources" doc:"Leave the objects in the cluster on uninstall."`
	KeepHistory   bool            `yaml:"keepHistory" doc:"Leave the revisions in the cluster on uninstall."`
}

// DefaultOptions returns the options of a release that sets none.
func DefaultOptions() Options {
	return Options{
		CreateNamespace: true,
		Wait:            true,
		Timeout:         Duration(5 * time.Minute),
		MaxHistory:      10,
		CRDs:            CRDsCreate,
		Drift:           DriftRepair,
		OnImmutable:     ImmutableBlock,
	}
}

// Waits reports whether the objects are waited for.
func (o *Options) Waits() bool { return o.WaitsBesidesJobs() || o.WaitForJobs }

// WaitsBesidesJobs is Waits for a reason other than WaitForJobs. Tests would otherwise meet the old pods.
func (o *Options) WaitsBesidesJobs() bool { return o.Wait || o.Atomic || o.Test }

// A Patch is one entry of kustomize's patches.
type Patch struct {
	Patch  PatchText    `yaml:"patch" doc:"A strategic merge patch or a JSON patch, as text or in place."`
	Path   Path         `yaml:"path" doc:"A file that holds the patch."`
	Target *PatchTarget `yaml:"target" doc:"The objects to patch. A JSON patch needs it."`
}

// A PatchTarget selects objects as kustomize does.
type PatchTarget struct {
	Group              string `yaml:"group" json:"group,omitempty" doc:"The API group."`
	Version            string `yaml:"version" json:"version,omitempty" doc:"The API version."`
	Kind               string `yaml:"kind" json:"kind,omitempty" doc:"The kind."`
	Name               string `yaml:"name" json:"name,omitempty" doc:"A regular expression for the name."`
	Namespace          string `yaml:"namespace" json:"namespace,omitempty" doc:"The namespace, as the chart writes it."`
	LabelSelector      string `yaml:"labelSelector" json:"labelSelector,omitempty" doc:"A selector for labels."`
	AnnotationSelector string `yaml:"annotationSelector" json:"annotationSelector,omitempty" doc:"A selector for annotations."`
}

// A PostRenderer is a program that reads a manifest and writes another.
type PostRenderer struct {
	Command string   `yaml:"command" doc:"A program on PATH, or its path. No shell is involved."`
	Args    []string `yaml:"args" doc:"Its arguments."`
	// Dir is where it runs.
	Dir string `yaml:"-" json:"-"`
}

// WaitFor names an object to wait for.
type WaitFor struct {
	Kind      string `yaml:"kind" json:"kind" doc:"Its kind, as Kind or Kind.group."`
	Name      string `yaml:"name" json:"name" doc:"Its name."`
	Namespace string `yaml:"namespace" json:"namespace" doc:"Default: the release's namespace."`
	Condition string `yaml:"condition" json:"condition" doc:"A status condition, as Ready or Degraded=False. Default: that it is ready."`
}

// An IgnoreRule names fields that are neither compared nor overwritten.
type IgnoreRule struct {
	Kind  string      `yaml:"kind" json:"kind" doc:"Only objects of this kind."`
	Name  string      `yaml:"name" json:"name" doc:"Only objects of this name, in which * stands for anything."`
	Paths []diff.Path `yaml:"paths" json:"paths" doc:"The fields."`
}

// Ignored returns the paths that ignoreFields names for an object.
func (o *Options) Ignored(object Ref) []diff.Path {
	var paths []diff.Path
	for _, rule := range o.IgnoreFields {
		named, _ := path.Match(rule.Name, object.Name) // Decoding checked the pattern.
		if (rule.Kind == "" || rule.Kind == object.Kind) && (rule.Name == "" || named) {
			paths = append(paths, rule.Paths...)
		}
	}
	return paths
}
