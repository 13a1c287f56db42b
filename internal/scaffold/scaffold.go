// Package scaffold writes manifests for people to start from: for the charts in
// a folder, or for releases that are installed.
package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// document is the part of the manifest's format that is written here.
type document struct {
	APIVersion   string       `yaml:"apiVersion"`
	Name         string       `yaml:"name,omitempty"`
	Context      string       `yaml:"context,omitempty"`
	Repositories []repository `yaml:"repositories,omitempty"`
	Defaults     defaults     `yaml:"defaults,omitempty"`
	Releases     []release    `yaml:"releases"`
}

type defaults struct {
	Helm int `yaml:"helm"`
}

type repository struct {
	Name string `yaml:"name"`
	URL  string `yaml:"url"`
}

type release struct {
	Name           string               `yaml:"name"`
	Namespace      string               `yaml:"namespace,omitempty"`
	Chart          string               `yaml:"chart"`
	Version        string               `yaml:"version,omitempty"`
	Helm           int                  `yaml:"helm,omitempty"`
	ValuesFiles    []string             `yaml:"valuesFiles,omitempty,flow"`
	Values         map[string]any       `yaml:"values,omitempty"`
	Set            map[string]int64     `yaml:"set,omitempty"`
	SetSensitive   map[string]reference `yaml:"setSensitive,omitempty"`
	KeepResources  bool                 `yaml:"keepResources,omitempty"`
	KeepHistory    bool                 `yaml:"keepHistory,omitempty"`
	ServiceAccount string               `yaml:"impersonateServiceAccount,omitempty"`
}

// A reference is the name of an environment variable.
type reference string

func (r reference) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle, Content: []*yaml.Node{
		{Kind: yaml.ScalarNode, Value: "env"}, {Kind: yaml.ScalarNode, Value: string(r)},
	}}, nil
}

const starterAdvice = `
# A release can also have:
#   namespace: shop
#   needs: [db]
#   valuesFiles: [values/web.yaml]
#   values: {replicaCount: 2}
#   setSensitive:
#     auth.password: {env: DB_PASSWORD}
`

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Starter returns a manifest for the charts in a folder, or with none an example.
func Starter(dir string) ([]byte, error) {
	folder := os.DirFS(dir)
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	nameOf := func(chart string) string {
		name := strings.ToLower(filepath.Base(filepath.Join(absolute, chart)))
		return strings.Trim(notInName.ReplaceAllString(name, "-"), "-")
	}
	d := document{APIVersion: manifest.APIVersion, Defaults: defaults{Helm: 4}}
	for _, pattern := range []string{"Chart.yaml", "charts/*/Chart.yaml", "*/Chart.yaml"} {
		found, _ := fs.Glob(folder, pattern) // The pattern is valid.
		for _, metadata := range found {
			if chart := path.Dir(metadata); !isLibrary(folder, metadata) {
				d.Releases = append(d.Releases, release{Name: nameOf(chart), Chart: strings.TrimSuffix("./"+chart, "/.")})
			}
		}
		if len(found) > 0 {
			break
		}
	}
	if len(d.Releases) == 0 {
		d.Releases = []release{{Name: "podinfo", Chart: "oci://ghcr.io/stefanprodan/charts/podinfo", Version: "6.x"}}
	}
	text, err := yamlfile.Marshal(d)
	return append(text, starterAdvice...), err
}

func isLibrary(folder fs.FS, metadata string) bool {
	var chart struct{ Type string }
	content, err := fs.ReadFile(folder, metadata)
	return err == nil && yaml.Unmarshal(content, &chart) == nil && chart.Type == "library"
}

// WriteNew writes files below a folder, unless any of them is already there.
func WriteNew(dir string, files map[string][]byte) error {
	for name := range files {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s exists, so nothing was written; move it away, or use another folder", filepath.Join(dir, name))
		}
	}
	for name, content := range files {
		target := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, content, 0o644)); err != nil {
			return err
		}
	}
	return nil
}
