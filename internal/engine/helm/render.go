// Package helm holds what the engine needs of the Helm SDK: rendering, release
// records, and the actions that write them.
package helm

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/dynamic"

	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

// A Lookup answers the template function of that name: with a list if the query
// has no name, and with nil if there is no such object.
type Lookup func(query plan.Ref) (map[string]any, error)

// An Input is everything that a render depends on, besides chance and the clock.
type Input struct {
	plan.ID
	// Chart must have been through Prepare.
	Chart      *chart.Chart
	Values     map[string]any
	SkipSchema bool

	Revision int
	Install  bool

	KubeVersion version.Info
	APIVersions []string
	Lookup      Lookup
}

// Prepare drops the subcharts that the values switch off, and imports values
// from the others. It changes the chart.
func Prepare(c *chart.Chart, values map[string]any) error {
	return chartutil.ProcessDependenciesWithMerge(c, values)
}

// Render returns the revision that Helm would store for the input.
func Render(in Input) (*release.Release, error) {
	if wanted := in.Chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, in.KubeVersion.GitVersion) {
		return nil, fmt.Errorf("chart %s needs Kubernetes %s, and the cluster runs %s", in.Chart.Name(), wanted, in.KubeVersion.GitVersion)
	}
	capabilities := &chartutil.Capabilities{
		KubeVersion: chartutil.KubeVersion{Version: in.KubeVersion.GitVersion, Major: in.KubeVersion.Major, Minor: in.KubeVersion.Minor},
		APIVersions: in.APIVersions,
		HelmVersion: chartutil.DefaultCapabilities.HelmVersion,
	}
	options := chartutil.ReleaseOptions{Name: in.Name, Namespace: in.Namespace, Revision: in.Revision, IsInstall: in.Install, IsUpgrade: !in.Install}
	values, err := chartutil.ToRenderValuesWithSchemaValidation(in.Chart, in.Values, options, capabilities, in.SkipSchema)
	if err != nil {
		return nil, err
	}
	files, err := engine.RenderWithClientProvider(in.Chart, values, lookupClient{lookup: in.Lookup})
	if err != nil {
		return nil, explainHelm4(err)
	}

	notes := files[path.Join(in.Chart.Name(), "templates", notesFile)]
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, notesFile) })
	hooks, documents, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, err
	}
	var manifest strings.Builder
	for _, document := range documents {
		fmt.Fprintf(&manifest, "---\n# Source: %s\n%s\n", document.Name, document.Content)
	}
	return &release.Release{
		Name: in.Name, Namespace: in.Namespace, Version: in.Revision,
		Chart: in.Chart, Config: in.Values, Manifest: manifest.String(), Hooks: hooks,
		Info: &release.Info{Notes: notes},
	}, nil
}

const notesFile = "NOTES.txt"

var (
	undefinedFunction = regexp.MustCompile(`function "(\w+)" not defined`)
	helm4Functions    = []string{"mustToYaml", "mustToToml"}
)

func explainHelm4(err error) error {
	if found := undefinedFunction.FindStringSubmatch(err.Error()); found != nil && slices.Contains(helm4Functions, found[1]) {
		return fmt.Errorf("%w: only Helm 4 has it, and this plugin renders with Helm 3", err)
	}
	return err
}

// lookupClient is as much of a dynamic client as Helm's lookup function uses.
type lookupClient struct {
	dynamic.NamespaceableResourceInterface
	lookup Lookup
	query  plan.Ref
}

func (c lookupClient) GetClientFor(apiVersion, kind string) (dynamic.NamespaceableResourceInterface, bool, error) {
	c.query = plan.Ref{APIVersion: apiVersion, Kind: kind}
	return c, true, nil
}

func (c lookupClient) Namespace(namespace string) dynamic.ResourceInterface {
	c.query.Namespace = namespace
	return c
}

func (c lookupClient) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
	c.query.Name = name
	object, err := c.lookup(c.query)
	if object == nil && err == nil {
		err = apierrors.NewNotFound(schema.GroupResource{Resource: c.query.Kind}, name)
	}
	if err != nil {
		return nil, err
	}
	return (&unstructured.Unstructured{Object: object}).DeepCopy(), nil // Templates may change it.
}

func (c lookupClient) List(ctx context.Context, _ metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	found, err := c.Get(ctx, "", metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	list := &unstructured.UnstructuredList{}
	list.SetUnstructuredContent(found.Object)
	return list, nil
}

// SameText reports whether two revisions have the very same manifest and hooks.
func SameText(a, b *release.Release) bool {
	return a.Manifest == b.Manifest && slices.EqualFunc(a.Hooks, b.Hooks, func(a, b *release.Hook) bool { return a.Manifest == b.Manifest })
}
