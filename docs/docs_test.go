// Package docs checks the manual against the code.
package docs

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/invopop/jsonschema"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
)

var update = flag.Bool("update", false, "write keys.md instead of checking it")

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func pages(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("*.md")
	if err != nil {
		t.Fatal(err)
	}
	return append(paths, "../README.md")
}

// sections gives the heading of each of the schema's definitions.
var sections = [][2]string{
	{"Release", "A release"}, {"Defaults", "Options"}, {"Environment", "An environment"}, {"Repository", "A repository"},
	{"Namespace", "A namespace"}, {"Reference", "A reference"}, {"File", "An item of valuesFiles or secretFiles"},
	{"ValuesFrom", "An item of valuesFrom"}, {"KeyRef", "configMapKeyRef and secretKeyRef"}, {"Patch", "An item of patches"},
	{"PatchTarget", "A patch's target"}, {"PostRenderer", "postRenderer"}, {"WaitFor", "An item of waitFor"},
	{"IgnoreRule", "An item of ignoreFields"},
}

func TestKeysPageIsTheSchema(t *testing.T) {
	text, err := manifest.Schema()
	var schema jsonschema.Schema
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	if len(sections) != len(schema.Definitions) {
		t.Fatalf("the schema has %d definitions, and the page %d sections", len(schema.Definitions), len(sections))
	}

	var page strings.Builder
	page.WriteString("# Manifest keys\n\n`make docs` writes this page from the schema. A release and `defaults` take the [options](#options).\n" +
		"Switches are off unless a default is given. [The manifest](manifest.md) explains how the keys work together.\n")
	table := func(heading string, of, without *jsonschema.Schema) {
		fmt.Fprintf(&page, "\n## %s\n\n| Key | Meaning |\n|---|---|\n", heading)
		for key, property := range of.Properties.FromOldest() {
			if property.Description == "" {
				t.Errorf("%s: %s has no doc tag", heading, key)
			}
			if without == nil || without.Properties.Value(key) == nil {
				fmt.Fprintf(&page, "| `%s` | %s |\n", key, property.Description)
			}
		}
	}
	table("The top level", &schema, nil)
	table(sections[0][1], schema.Definitions[sections[0][0]], schema.Definitions["Defaults"])
	for _, section := range sections[1:] {
		table(section[1], schema.Definitions[section[0]], nil)
	}

	if *update {
		if err := os.WriteFile("keys.md", []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if difference := cmp.Diff(page.String(), read(t, "keys.md")); difference != "" {
		t.Errorf("keys.md is out of date; run make docs (-want +got):\n%s", difference)
	}
}

func TestEveryFindingIsExplained(t *testing.T) {
	page := read(t, "findings.md")
	for _, code := range plan.Codes {
		if !strings.Contains(page, "\n| `"+string(code)+"` |") {
			t.Errorf("findings.md has no row for %s", code)
		}
	}
}

func TestExampleManifestsAreValid(t *testing.T) {
	example := regexp.MustCompile("(?s)```yaml\n(.*?)```")
	for _, path := range pages(t) {
		for _, found := range example.FindAllStringSubmatch(read(t, path), -1) {
			settings := manifest.Settings{NamesOnly: true, DefaultNamespace: func(string) string { return "default" }}
			if _, err := manifest.Parse([]manifest.Source{{Name: path, Content: []byte(found[1])}}, settings); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]+)[)#]`)
	for _, path := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(read(t, path), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), found[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
