package helmfile

import "go.yaml.in/yaml/v3"

// These types are helmfile's format. A key that none has is an error. The tag refused makes a key an
// error too, and says what to do instead. The tag ignored makes it a warning, and says why it has no effect.

type stateKeys struct {
	Bases           []yaml.Node                `yaml:"bases"`
	Values          []yaml.Node                `yaml:"values"`
	Environments    map[string]environmentKeys `yaml:"environments"`
	Helmfiles       []yaml.Node                `yaml:"helmfiles"`
	HelmDefaults    defaultsKeys               `yaml:"helmDefaults"`
	Repositories    []repositoryKeys           `yaml:"repositories"`
	CommonLabels    map[string]string          `yaml:"commonLabels"`
	Templates       map[string]releaseKeys     `yaml:"templates"`
	DefaultInherit  yaml.Node                  `yaml:"defaultInherit"`
	Releases        []releaseKeys              `yaml:"releases"`
	Hooks           []hookKeys                 `yaml:"hooks"`
	Namespace       string                     `yaml:"namespace"`
	KubeContext     string                     `yaml:"kubeContext"`
	Chart           string                     `yaml:"chart"`
	LockFilePath    string                     `yaml:"lockFilePath"`
	missingFileKeys `yaml:",inline"`
	capabilityKeys  `yaml:",inline"`
	HelmBinary      string    `yaml:"helmBinary" ignored:"no helm program is run"`
	KustomizeBinary string    `yaml:"kustomizeBinary" ignored:"no kustomize program is run"`
	FilePath        string    `yaml:"filepath" ignored:"it is only a note of helmfile build"`
	RenderedValues  yaml.Node `yaml:"renderedvalues" ignored:"it is only a note of helmfile build"`
}

type missingFileKeys struct {
	MissingFileHandler       string    `yaml:"missingFileHandler"`
	MissingFileHandlerConfig yaml.Node `yaml:"missingFileHandlerConfig" ignored:"no remote file is read"`
}

type capabilityKeys struct {
	APIVersions []string `yaml:"apiVersions" ignored:"a plan asks the cluster, and template takes --api-versions"`
	KubeVersion string   `yaml:"kubeVersion" ignored:"a plan asks the cluster, and template takes --kube-version"`
}

type environmentKeys struct {
	Values          []yaml.Node `yaml:"values"`
	Secrets         []yaml.Node `yaml:"secrets"`
	KubeContext     string      `yaml:"kubeContext"`
	MergeStrategy   string      `yaml:"mergeStrategy"`
	missingFileKeys `yaml:",inline"`
}

type nestedKeys struct {
	Path               string      `yaml:"path"`
	Selectors          *[]string   `yaml:"selectors"`
	SelectorsInherited bool        `yaml:"selectorsInherited"`
	Values             []yaml.Node `yaml:"values"`
}

type repositoryKeys struct {
	Name            string `yaml:"name"`
	URL             string `yaml:"url"`
	OCI             bool   `yaml:"oci"`
	Username        string `yaml:"username"`
	Password        string `yaml:"password"`
	CAFile          string `yaml:"caFile"`
	CertFile        string `yaml:"certFile"`
	KeyFile         string `yaml:"keyFile"`
	PassCredentials bool   `yaml:"passCredentials"`
	SkipTLSVerify   bool   `yaml:"skipTLSVerify"`
	PlainHTTP       bool   `yaml:"plainHttp"`
	Verify          bool   `yaml:"verify"`
	Keyring         string `yaml:"keyring"`
	RegistryConfig  string `yaml:"registryConfig" refused:"set HELM_REGISTRY_CONFIG, or give username and password"`
	Managed         string `yaml:"managed" refused:"give the repository's url, and log in with helm registry login"`
}

// optionKeys are those that a release takes from helmDefaults unless it has its own.
type optionKeys struct {
	Wait                     *bool    `yaml:"wait"`
	WaitForJobs              *bool    `yaml:"waitForJobs"`
	Timeout                  *int     `yaml:"timeout"`
	Atomic                   *bool    `yaml:"atomic"`
	CleanupOnFail            *bool    `yaml:"cleanupOnFail"`
	Force                    *bool    `yaml:"force"`
	RecreatePods             *bool    `yaml:"recreatePods"`
	HistoryMax               *int     `yaml:"historyMax"`
	CreateNamespace          *bool    `yaml:"createNamespace"`
	Devel                    *bool    `yaml:"devel"`
	Verify                   *bool    `yaml:"verify"`
	Keyring                  string   `yaml:"keyring"`
	SkipDeps                 *bool    `yaml:"skipDeps"`
	ReuseValues              *bool    `yaml:"reuseValues"`
	EnableDNS                *bool    `yaml:"enableDNS"`
	TakeOwnership            *bool    `yaml:"takeOwnership"`
	SkipSchemaValidation     *bool    `yaml:"skipSchemaValidation"`
	DisableOpenAPIValidation *bool    `yaml:"disableOpenAPIValidation"`
	SyncReleaseLabels        *bool    `yaml:"syncReleaseLabels"`
	InsecureSkipTLSVerify    bool     `yaml:"insecureSkipTLSVerify"`
	PlainHTTP                bool     `yaml:"plainHttp"`
	PostRenderer             string   `yaml:"postRenderer"`
	PostRendererArgs         []string `yaml:"postRendererArgs"`
	KubeContext              string   `yaml:"kubeContext"`
	DeleteWait               *bool    `yaml:"deleteWait"`
	DeleteTimeout            *int     `yaml:"deleteTimeout"`
	Cascade                  string   `yaml:"cascade"`
	TrackMode                string   `yaml:"trackMode"`

	ForceConflicts bool      `yaml:"forceConflicts" ignored:"applying client-side takes every field anyway"`
	SkipRefresh    bool      `yaml:"skipRefresh" ignored:"no index of a repository is kept"`
	WaitRetries    int       `yaml:"waitRetries" ignored:"the wait repeats what fails in passing anyway"`
	SuppressLines  yaml.Node `yaml:"suppressOutputLineRegex" ignored:"a plan hides no change"`
	NoKubeVersion  bool      `yaml:"disableAutoDetectedKubeVersionForDiff" ignored:"a plan asks the cluster"`
}

type defaultsKeys struct {
	optionKeys `yaml:",inline"`
	SkipCRDs   bool     `yaml:"skipCRDs"`
	Args       []string `yaml:"args"`
	SyncArgs   []string `yaml:"syncArgs"`
	DiffArgs   []string `yaml:"diffArgs" ignored:"helm diff is not run"`
}

type releaseKeys struct {
	Name      string            `yaml:"name"`
	Namespace string            `yaml:"namespace"`
	Chart     string            `yaml:"chart"`
	Directory string            `yaml:"directory"`
	Version   string            `yaml:"version"`
	Labels    map[string]string `yaml:"labels"`
	Inherit   inheritances      `yaml:"inherit"`
	Needs     []yaml.Node       `yaml:"needs"`
	Hooks     []hookKeys        `yaml:"hooks"`

	Condition         string `yaml:"condition"`
	Installed         *bool  `yaml:"installed"`
	InstalledTemplate string `yaml:"installedTemplate"`
	WaitTemplate      string `yaml:"waitTemplate"`
	VerifyTemplate    string `yaml:"verifyTemplate"`
	Description       string `yaml:"description"`
	optionKeys        `yaml:",inline"`

	Values            []yaml.Node `yaml:"values"`
	ValuesTemplate    []yaml.Node `yaml:"valuesTemplate"`
	ValuesPathPrefix  string      `yaml:"valuesPathPrefix"`
	Secrets           []yaml.Node `yaml:"secrets"`
	Set               []setKeys   `yaml:"set"`
	SetTemplate       []setKeys   `yaml:"setTemplate"`
	SetString         []setKeys   `yaml:"setString"`
	SetStringTemplate []setKeys   `yaml:"setStringTemplate"`
	missingFileKeys   `yaml:",inline"`

	StrategicMergePatches []yaml.Node `yaml:"strategicMergePatches"`
	JSONPatches           []yaml.Node `yaml:"jsonPatches"`

	Transformers   yaml.Node `yaml:"transformers" refused:"write them as patches, or run kustomize as a postRenderer"`
	Dependencies   yaml.Node `yaml:"dependencies" refused:"make each a release of its own, or list them in the chart"`
	ForceNamespace string    `yaml:"forceNamespace" refused:"set the namespace with jsonPatches"`
	Adopt          []string  `yaml:"adopt" refused:"set takeOwnership: true"`
	Env            yaml.Node `yaml:"env" refused:"use set with requiredEnv"`
	ForceGoGetter  bool      `yaml:"forceGoGetter" refused:"check the chart out, and name its folder"`
	UpdateStrategy string    `yaml:"updateStrategy" refused:"destroy the release when its plan is blocked"`

	DisableValidation          bool `yaml:"disableValidation" ignored:"a plan knows the CRDs that it installs"`
	DisableValidationOnInstall bool `yaml:"disableValidationOnInstall" ignored:"a plan knows the CRDs that it installs"`

	capabilityKeys `yaml:",inline"`
	SuppressDiff   bool      `yaml:"suppressDiff" ignored:"a plan hides no change, and masks secrets"`
	UnitTests      []string  `yaml:"unitTests" ignored:"they are for helmfile unittest"`
	TrackTimeout   int       `yaml:"trackTimeout" ignored:"the wait has the release's timeout"`
	TrackLogs      bool      `yaml:"trackLogs" ignored:"the wait shows logs when a pod fails"`
	TrackKinds     []string  `yaml:"trackKinds" ignored:"all objects are waited for"`
	SkipKinds      []string  `yaml:"skipKinds" ignored:"all objects are waited for"`
	TrackResources yaml.Node `yaml:"trackResources" ignored:"all objects are waited for"`
	KubedogQPS     float64   `yaml:"kubedogQPS" ignored:"kubedog is not used"`
	KubedogBurst   int       `yaml:"kubedogBurst" ignored:"kubedog is not used"`
}

type inheritance struct {
	Template string   `yaml:"template"`
	Except   []string `yaml:"except"`
}

// inheritances may be written as a single one.
type inheritances []inheritance

func (all *inheritances) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.MappingNode {
		node = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node}}
	}
	return node.Decode((*[]inheritance)(all))
}

type setKeys struct {
	Name   string   `yaml:"name"`
	Value  string   `yaml:"value"`
	Values []string `yaml:"values"`
	File   string   `yaml:"file"`
}

type hookKeys struct {
	// Name is only for helmfile's log. A plan shows the command itself.
	Name         string      `yaml:"name"`
	Events       []string    `yaml:"events"`
	Command      string      `yaml:"command"`
	Args         []string    `yaml:"args"`
	KubectlApply kubectlKeys `yaml:"kubectlApply"`
	ShowLogs     bool        `yaml:"showlogs"`
}

type kubectlKeys struct {
	Filename  string `yaml:"filename"`
	Kustomize string `yaml:"kustomize"`
}
