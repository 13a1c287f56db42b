package helm

import (
	"iter"
	"regexp"
	"strings"
	"text/template"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
)

type helm3 struct{}

func (helm3) coalesce(c *Chart, values map[string]any) (map[string]any, error) {
	return chartutil.CoalesceValues(c, values)
}

func (helm3) reuse(values, earlier map[string]any) map[string]any {
	return chartutil.CoalesceTables(values, earlier)
}

type witnessed3 struct {
	*chartutil.Capabilities
	APIVersions apiWitness
}

// Copy hides Helm's, whose list would go unwitnessed.
func (c *witnessed3) Copy() *witnessed3 { return c }

func (helm3) capabilities(in Input, ask apiWitness) (own, witnessed any) {
	kube := in.KubeVersion
	c := &chartutil.Capabilities{
		KubeVersion: chartutil.KubeVersion{Version: kube.GitVersion, Major: kube.Major, Minor: kube.Minor},
		APIVersions: in.APIVersions,
		HelmVersion: chartutil.DefaultCapabilities.HelmVersion,
	}
	in.draw.varyBuild(&c.HelmVersion.Version, &c.HelmVersion.GitCommit, &c.HelmVersion.GoVersion)
	return c, &witnessed3{c, ask}
}

func (helm3) execute(
	c *Chart, top map[string]any, lookup Lookup, functions template.FuncMap,
) (map[string]string, error) {
	client := lookupClient{lookup: lookup}
	if len(functions) > 0 {
		c, client.functions = viaLookup(c, functions)
	}
	top["Values"] = chartutil.Values(top["Values"].(map[string]any))
	return engine.RenderWithClientProvider(c, top, client)
}

var helm4Function = regexp.MustCompile(`function "(mustTo(Yaml|Toml|Duration)|` +
	`duration(RoundTo|TruncateTo|(Milli|Micro|Nano)seconds|Seconds|Minutes|Hours|Days|Weeks))" not defined`)

// split does without the regular expression of Helm's SplitManifests, which takes
// longer than parsing the documents.
func (helm3) split(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		const blanks = " \t\n\f\r"
		rest, _ := strings.CutPrefix(strings.TrimSpace(file), "---")
		for rest != "" {
			var text string
			text, rest, _ = strings.Cut(strings.TrimLeft(rest, blanks), "\n---")
			if text != "" && !yield(strings.TrimSpace(text)) {
				return
			}
		}
	}
}

func (helm3) sort(files map[string]string) ([]*helmrelease.Hook, []releaseutil.Manifest, error) {
	return releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
}
