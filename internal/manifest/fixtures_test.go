package manifest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/internal/release"
)

// parse reads text as release.yaml, in a folder of its own with a chart at ./app.
// The text may go on with further files, each after a line "-- NAME --". Those
// that are named *.release.yaml belong to the manifest.
func parse(t *testing.T, text string, settings manifest.Settings) (*manifest.Manifest, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	archive := txtar.Parse([]byte(strings.TrimPrefix(text, "\n")))
	sources := []manifest.Source{{Name: "release.yaml", Content: archive.Comment}}
	for _, file := range append(archive.Files, txtar.File{Name: "app/Chart.yaml"}) {
		if err := os.MkdirAll(filepath.Dir(file.Name), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file.Name, file.Data, 0o600); err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(file.Name, ".release.yaml") {
			sources = append(sources, manifest.Source{Name: file.Name, Content: file.Data})
		}
	}
	settings.DefaultNamespace = func(context string) string { return "home" + context }
	return manifest.Parse(sources, settings)
}

func mustParse(t *testing.T, text string, settings manifest.Settings) *manifest.Manifest {
	t.Helper()
	m, err := parse(t, text, settings)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// wantFaults checks that err has one line for each wanted beginning, in order.
func wantFaults(t *testing.T, err error, want ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", want)
	}
	got := strings.Split(err.Error(), "\n")
	matches := len(got) == len(want)
	for i := 0; matches && i < len(want); i++ {
		matches = strings.HasPrefix(got[i], want[i])
	}
	if !matches {
		t.Errorf("got:\n%v\nwant:\n%s", err, strings.Join(want, "\n"))
	}
}

const manifestHead = `vars: {count: 3, flag: true, text: "3", tricky: "a: [b]\n- c", word: {env: WORD, sensitive: true}}
releases:
- name: web
  chart: corp/web
`

// declared parses a release whose further keys start on line 5 of release.yaml.
// They may be followed by files, as for parse.
func declared(t *testing.T, text string) *manifest.Release {
	t.Helper()
	t.Setenv("WORD", "hidden")
	archive := txtar.Parse([]byte(text))
	keys := strings.ReplaceAll(strings.TrimSpace(string(archive.Comment)), "\n", "\n  ")
	archive.Comment = []byte(manifestHead + "  " + keys)
	return &mustParse(t, string(txtar.Format(archive)), manifest.Settings{}).Releases[0]
}

// fromFiles reads a cluster in which the file KIND/NAME/KEY is that key of that object.
var fromFiles = release.Reader{ReadKey: func(object release.Ref, key string) (string, error) {
	content, err := os.ReadFile(filepath.Join(object.Kind, object.Name, key))
	if err != nil {
		return "", fmt.Errorf("%s %s %w", object.Kind, object.Name, release.ErrMissing)
	}
	return string(content), nil
}}

func ids(releases []manifest.Release) string {
	var names []string
	for _, r := range releases {
		names = append(names, r.ID().String())
	}
	return strings.Join(names, " ")
}
