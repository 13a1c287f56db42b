package helm

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"strings"
	"text/template"
	"unicode"

	"helm.sh/helm/v3/pkg/chart"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
	loader4 "helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil4 "helm.sh/helm/v4/pkg/chart/v2/util"
	engine4 "helm.sh/helm/v4/pkg/engine"
	releaseutil4 "helm.sh/helm/v4/pkg/release/v1/util"
)

type helm4 struct{}

func (helm4) prepare(c *Chart, values map[string]any) (*Chart, error) {
	if err := rereadDefaults(c); err != nil {
		return c, err
	}
	prepared := toHelm4(c)
	err := chartutil4.ProcessDependencies(prepared, values)
	return fromHelm4(prepared), err
}

// rereadDefaults takes every document of a values.yaml, where Helm 3's loader took the first,
// and ends its last line.
func rereadDefaults(root *Chart) (err error) {
	for _, c := range withDependencies(root) {
		for _, file := range c.Raw {
			if file.Name != chartutil4.ValuesfileName || readAlike(file.Data) {
				continue
			}
			if c.Values, err = loader4.LoadValues(bytes.NewReader(file.Data)); err != nil {
				return fmt.Errorf("%s/%s: %w", c.ChartFullPath(), file.Name, err)
			}
		}
	}
	return nil
}

func readAlike(values []byte) bool {
	return bytes.HasSuffix(values, []byte("\n")) && !bytes.Contains(values, []byte("\n---"))
}

func (helm4) coalesce(c *Chart, values map[string]any) (map[string]any, error) {
	return commonutil.CoalesceValues(toHelm4(c), values)
}

func (helm4) reuse(values, earlier map[string]any) map[string]any {
	return commonutil.CoalesceTables(values, earlier)
}

type witnessed4 struct {
	*common.Capabilities
	APIVersions apiWitness
}

// Copy hides Helm's, whose list would go unwitnessed.
func (c *witnessed4) Copy() *witnessed4 { return c }

func (helm4) capabilities(in Input, ask apiWitness) (own, witnessed any) {
	kube := in.KubeVersion
	c := &common.Capabilities{
		KubeVersion: common.KubeVersion{Version: kube.GitVersion, Major: kube.Major, Minor: kube.Minor},
		APIVersions: in.APIVersions,
		HelmVersion: common.DefaultCapabilities.HelmVersion,
	}
	in.draw.varyBuild(&c.HelmVersion.Version, &c.HelmVersion.GitCommit, &c.HelmVersion.GoVersion)
	return c, &witnessed4{c, ask}
}

func (helm4) execute(
	c *Chart, top map[string]any, lookup Lookup, functions template.FuncMap,
) (map[string]string, error) {
	// The engine takes either a client of ours or functions of ours, so lookup is one of those.
	e := engine4.Engine{CustomTemplateFuncs: template.FuncMap{"lookup": lookup.asFunction}}
	maps.Copy(e.CustomTemplateFuncs, functions)
	top["Values"] = common.Values(top["Values"].(map[string]any))
	return e.RenderWithContext(context.Background(), toHelm4(c), top)
}

// split keeps the blank lines that end a document, which a block scalar may hold.
func (helm4) split(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text := range cutAtSeparators(strings.TrimLeftFunc(file, unicode.IsSpace)) {
			if text = strings.TrimLeftFunc(text, unicode.IsSpace); text != "" && !yield(text) {
				return
			}
		}
	}
}

func (helm4) sort(files map[string]string) (hooks []*helmrelease.Hook, _ []releaseutil.Manifest, _ error) {
	found, sorted, err := releaseutil4.SortManifests(files, nil, releaseutil4.InstallOrder)
	documents := make([]releaseutil.Manifest, len(sorted))
	for i, document := range sorted {
		documents[i] = releaseutil.Manifest{Name: document.Name, Content: document.Content}
	}
	recast(found, &hooks)
	return hooks, documents, err
}

// recast converts between two of Helm's types that have the same JSON.
func recast[From, To any](from From, to *To) {
	text, _ := json.Marshal(from) // Both are what Helm stores as JSON.
	_ = json.Unmarshal(text, to)
}

func toHelm4(c *Chart) *chart4.Chart {
	files := func(from []*chart.File) (to []*common.File) {
		for _, file := range from {
			to = append(to, &common.File{Name: file.Name, Data: file.Data})
		}
		return to
	}
	converted := &chart4.Chart{
		Raw: files(c.Raw), Templates: files(c.Templates), Files: files(c.Files), Values: c.Values, Schema: c.Schema,
	}
	recast(c.Metadata, &converted.Metadata)
	recast(c.Lock, &converted.Lock)
	for _, dependency := range c.Dependencies() {
		converted.AddDependency(toHelm4(dependency))
	}
	return converted
}

func fromHelm4(c *chart4.Chart) *Chart {
	files := func(from []*common.File) (to []*chart.File) {
		for _, file := range from {
			to = append(to, &chart.File{Name: file.Name, Data: file.Data})
		}
		return to
	}
	converted := &Chart{
		Raw: files(c.Raw), Templates: files(c.Templates), Files: files(c.Files), Values: c.Values, Schema: c.Schema,
	}
	recast(c.Metadata, &converted.Metadata)
	recast(c.Lock, &converted.Lock)
	for _, dependency := range c.Dependencies() {
		converted.AddDependency(fromHelm4(dependency))
	}
	return converted
}
