// Package docs checks the manual against the code.
package docs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/invopop/jsonschema"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/plan"
	"github.com/kubectlrelease/kubectl-release/test/doctest"
)

// sections gives the heading of each of the schema's definitions.
var sections = [][2]string{
	{"Release", "A release"},
	{"Defaults", "Options"},
	{"Environment", "An environment"},
	{"Repository", "A repository"},
	{"Namespace", "A namespace"},
	{"Reference", "A reference"},
	{"Literal", "A variable that is a map or a list"},
	{"File", "An item of valuesFiles, secretFiles or varFiles"},
	{"Command", "An item of commands"},
	{"ValuesFrom", "An item of valuesFrom"},
	{"KeyRef", "configMapKeyRef and secretKeyRef"},
	{"Patch", "An item of patches"},
	{"PatchTarget", "A patch's target"},
	{"PostRenderer", "postRenderer"},
	{"WaitFor", "An item of waitFor"},
	{"IgnoreRule", "An item of ignoreFields"},
}

func TestManifestKeysPageIsTheSchema(t *testing.T) {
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
	page.WriteString("# Manifest keys\n\n" +
		"`make docs` writes this page from the schema. A release and `defaults` take the [options](#options).\n" +
		"Switches are off unless a default is given. " +
		"[The manifest](manifest.md) explains how the keys work together.\n")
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

	doctest.Generated(t, "manifest-keys.md", page.String())
}

func TestEveryFindingIsExplained(t *testing.T) {
	page := doctest.Read(t, "findings.md")
	for _, code := range plan.Codes {
		if !strings.Contains(page, "\n| `"+string(code)+"` |") {
			t.Errorf("findings.md has no row for %s", code)
		}
	}
}

func TestExampleManifestsAreValid(t *testing.T) {
	settings := manifest.Settings{NamesOnly: true, DefaultNamespace: func(string) string { return "default" }}
	for _, path := range doctest.Pages(t, "..") {
		for _, block := range doctest.Blocks(t, path) {
			if block.Language != "yaml" {
				continue
			}
			sources := []manifest.Source{{Name: path, Content: []byte(block.Text)}}
			if _, err := manifest.Parse(sources, settings); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`)
	for _, path := range doctest.Pages(t, "..") {
		for _, found := range link.FindAllStringSubmatch(doctest.Read(t, path), -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(found[1], filepath.Base(path)))
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(found[2], "-", "[ -]") + `$`)
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if found[2] != "" && !heading.MatchString(doctest.Read(t, target)) {
				t.Errorf("%s: %s has no heading %s", path, target, found[2])
			}
		}
	}
}
