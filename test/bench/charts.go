package main

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A chartSet is a folder that has each chart at two versions.
type chartSet struct {
	dir   string
	names []string
	// small is the one that is planned alone.
	small string
}

// The sides of a chart set.
const (
	oldSide = "old"
	newSide = "new"
)

func readChartSet(dir, small string) (set chartSet, err error) {
	if set.dir, err = filepath.Abs(dir); err != nil {
		return set, err
	}
	entries, err := os.ReadDir(filepath.Join(dir, oldSide))
	for _, entry := range entries {
		set.names = append(set.names, entry.Name())
	}
	if len(set.names) == 0 {
		return set, errors.Join(fmt.Errorf("%s needs the folders old and new, with a folder for each chart", dir), err)
	}
	if set.small = cmp.Or(small, set.names[0]); !slices.Contains(set.names, set.small) {
		return set, fmt.Errorf("%s has no chart %s", dir, small)
	}
	return set, nil
}

// release returns a chart's release, which has a namespace to itself.
func (s chartSet) release(side, name string) release {
	r := release{Name: name, Namespace: name, Chart: filepath.Join(s.dir, side, name)}
	if _, err := os.Stat(filepath.Join(s.dir, name+".yaml")); err == nil {
		r.valuesFiles = []string{filepath.Join(s.dir, name+".yaml")}
	}
	return r
}

func (s chartSet) releases(side string) []release {
	releases := make([]release, len(s.names))
	for i, name := range s.names {
		releases[i] = s.release(side, name)
	}
	return releases
}

//go:embed all:templates
var templates embed.FS

const generatedCharts = 20

// generateCharts writes charts of 6 to 31 objects, 340 in all.
func generateCharts(dir string) error {
	var errs []error
	for i := range generatedCharts {
		for major, side := range []string{oldSide, newSide} {
			name := fmt.Sprintf("app-%02d", i+1)
			errs = append(errs, generateChart(filepath.Join(dir, side, name), major+1, i%6+1))
		}
	}
	return errors.Join(errs...)
}

func generateChart(dir string, major, components int) error {
	var values strings.Builder
	values.WriteString("replicas: 1\ncomponents:\n")
	for c := range components {
		fmt.Fprintf(&values,
			"  part-%d:\n    settings:\n      release: '{{ .Release.Name }}'\n      format: %d\n", c, major)
		for n := range 40 {
			fmt.Fprintf(&values, "      option%d: {enabled: true, limit: %d}\n", n, n)
		}
	}
	metadata := fmt.Appendf(nil, "{apiVersion: v2, name: %s, version: %d.0.0}", filepath.Base(dir), major)
	return errors.Join(
		os.CopyFS(dir, templates),
		os.WriteFile(filepath.Join(dir, "Chart.yaml"), metadata, 0o600),
		os.WriteFile(filepath.Join(dir, "values.yaml"), []byte(values.String()), 0o600),
	)
}
