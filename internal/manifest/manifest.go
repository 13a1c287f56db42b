// Package manifest reads release.yaml into typed releases, and reports all of
// its faults at once with their positions.
package manifest

import (
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/internal/plan/diff"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// APIVersion is the only version of the manifest's format.
const APIVersion = "kubectl-release/v1"

// A Manifest is the desired state of some releases.
type Manifest struct {
	Origin
	APIVersion   string       `yaml:"apiVersion"`
	Context      string       `yaml:"context"`
	Repositories []Repository `yaml:"repositories"`
	Defaults     Defaults     `yaml:"defaults"`
	Releases     []Release    `yaml:"releases"`
}

// A Repository gives a name to an HTTP repository or an OCI registry path.
type Repository struct {
	Origin
	Name      string `yaml:"name"`
	URL       string `yaml:"url"`
	PlainHTTP bool   `yaml:"plainHTTP"`
}

// Defaults hold what a release takes from the manifest unless it says otherwise.
type Defaults struct {
	Namespace string `yaml:"namespace"`
	Options
}

// A Release is one desired Helm release.
type Release struct {
	Origin
	Defaults
	Name   string            `yaml:"name"`
	Chart  string            `yaml:"chart"`
	State  State             `yaml:"state"`
	Needs  []Located         `yaml:"needs"`
	Labels map[string]string `yaml:"labels"`

	ValuesFiles  []File      `yaml:"valuesFiles"`
	Values       Values      `yaml:"values"`
	Set          Assignments `yaml:"set"`
	SetString    Assignments `yaml:"setString"`
	SetSensitive Assignments `yaml:"setSensitive"`

	// Source is where Chart, Repository and Version lead.
	Source ChartSource
	// After lists the releases that this one needs, directly or through others.
	After []plan.ID
}

// ID identifies the release in its cluster.
func (r *Release) ID() plan.ID { return plan.ID{Namespace: r.Namespace, Name: r.Name} }

// Options tune how a release is planned and applied.
type Options struct {
	Repository string `yaml:"repository"`
	Version    string `yaml:"version"`

	SensitivePaths []diff.Path `yaml:"sensitivePaths"`

	CreateNamespace bool     `yaml:"createNamespace"`
	Wait            bool     `yaml:"wait"`
	Timeout         Duration `yaml:"timeout"`
	MaxHistory      int      `yaml:"maxHistory"`
	TakeOwnership   bool     `yaml:"takeOwnership"`

	CRDs         CRDPolicy        `yaml:"crds"`
	Drift        DriftPolicy      `yaml:"drift"`
	IgnoreFields []IgnoreRule     `yaml:"ignoreFields"`
	OnImmutable  ImmutablePolicy  `yaml:"onImmutable"`
	Allow        []plan.Allowance `yaml:"allow"`
}

// DefaultOptions returns the options of a release that sets none.
func DefaultOptions() Options {
	return Options{
		CreateNamespace: true,
		Wait:            true,
		Timeout:         Duration{5 * time.Minute},
		MaxHistory:      10,
		CRDs:            CRDsCreate,
		Drift:           DriftRepair,
		OnImmutable:     ImmutableBlock,
	}
}

// Values are values written in the manifest itself.
type Values struct {
	File string
	Node *yaml.Node
}

// Origin remembers where a map of the manifest and each of its keys stand.
type Origin struct {
	at   yamlfile.Position
	keys map[string]yamlfile.Position
}

// At returns the position of a key, or of the map if it lacks that key.
func (o *Origin) At(key string) yamlfile.Position {
	if at, ok := o.keys[key]; ok {
		return at
	}
	return o.at
}

func (o *Origin) has(key string) bool {
	_, ok := o.keys[key]
	return ok
}

func (o *Origin) origin() *Origin { return o }
