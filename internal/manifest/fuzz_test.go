package manifest_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/yamlfile"
)

// readsOutside matches what could make a fuzzed manifest read a file or run sops.
var readsOutside = regexp.MustCompile(`file|sops|\\|\x00|!!binary`)

// A manifest is either read, with each release after those it needs, or refused
// with a fault that names its place.
func FuzzManifest(f *testing.F) {
	examples, err := filepath.Glob("../../examples/*/release.yaml")
	if err != nil {
		f.Fatal(err)
	}
	for _, path := range examples {
		content, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(content, "staging", false)
	}
	f.Add([]byte(`{vars: {a: "${var.b}", b: 1}, defaults: &d {timeout: 1},`+
		` releases: [{name: a, <<: *d, chart: r/a, needs: [b], ignoreFields: [a.b],`+
		` patches: [{patch: "a: ${var.a}"}], set: {a: {env: A}}}, {name: b, state: absent}],`+
		` environments: {e: {extends: [f], releases: {a: {enabled: false}}}, f: }}`), "e", true)

	f.Fuzz(func(t *testing.T, content []byte, environment string, namesOnly bool) {
		if readsOutside.Match(content) {
			return
		}
		m, err := manifest.Parse([]manifest.Source{{Name: "release.yaml", Content: content}}, manifest.Settings{
			Environment: environment, NamesOnly: namesOnly, DefaultNamespace: func(string) string { return "default" },
		})
		if err != nil {
			if fault, located := errors.AsType[*yamlfile.Error](err); !located || fault.File == "" {
				t.Errorf("the fault has no place: %v", err)
			}
			return
		}
		seen := map[string]bool{}
		for _, r := range m.Releases {
			for _, need := range r.After {
				if !seen[need.String()] {
					t.Errorf("%s comes before %s, which it needs", r.ID(), need)
				}
			}
			if _, err := manifest.Assume(r.ID().String(), ""); err != nil || seen[r.ID().String()] {
				t.Errorf("%s is let through, though it is repeated or no name: %v", r.ID(), err)
			}
			seen[r.ID().String()] = true
		}
	})
}

// Escaped text expands to itself, and a variable's value is never expanded again.
func FuzzVariables(f *testing.F) {
	for _, text := range []string{"plain", "${var.a}", "$${var.a} ${var.b", "$$${var.a}${var.}", "${other}"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		escaped := yamlfile.String(manifest.Escape(text), 1)
		vars := manifest.Vars{"a": {Value: manifest.Value{Scalar: escaped}}}
		if got, _, err := vars.Expand("values.yaml", escaped); err != nil || got.Value != text {
			t.Errorf("escaped, %q gives %v, %v", text, got, err)
		}
		got, _, err := vars.Expand("values.yaml", yamlfile.String("<${var.a}>", 1))
		if err != nil || got.Value != "<"+text+">" {
			t.Errorf("as a variable, %q gives %v, %v", text, got, err)
		}
		_, _, err = vars.Expand("values.yaml", yamlfile.String(text, 1))
		if err != nil && !strings.HasPrefix(err.Error(), "values.yaml:1: ") {
			t.Errorf("the fault has no place: %v", err)
		}
	})
}
