package values_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/kubectlrelease/kubectl-release/internal/manifest"
	"github.com/kubectlrelease/kubectl-release/test/proptest"
)

func TestMain(m *testing.M) {
	proptest.Seed()
	m.Run()
}

const manifestHead = `vars: {count: 3, flag: true, text: "3", tricky: "a: [b]\n- c", word: {env: WORD, sensitive: true}}
releases:
- name: web
  chart: corp/web
`

// release parses a release whose further keys start on line 5 of release.yaml.
// They may be followed by files, each after a line "-- NAME --". In the resolver's
// cluster, the file KIND/NAME/KEY is that key of that object.
func release(t *testing.T, text string) (*manifest.Release, manifest.Resolver) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("WORD", "hidden")
	archive := txtar.Parse([]byte(text))
	for _, file := range archive.Files {
		if err := os.MkdirAll(filepath.Dir(file.Name), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file.Name, file.Data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	content := manifestHead + "  " + strings.ReplaceAll(strings.TrimSpace(string(archive.Comment)), "\n", "\n  ")
	m, err := manifest.Parse([]manifest.Source{{Name: "release.yaml", Content: []byte(content)}},
		manifest.Settings{DefaultNamespace: func(string) string { return "home" }})
	if err != nil {
		t.Fatal(err)
	}
	return &m.Releases[0], manifest.Resolver{Vars: m.Releases[0].Vars, ReadKey: readKey}
}

func readKey(kind string, ref manifest.KeyRef) (string, error) {
	content, err := os.ReadFile(filepath.Join(kind, ref.Name, ref.Key))
	if err != nil {
		return "", fmt.Errorf("%s %s %w", kind, ref.Name, manifest.ErrMissing)
	}
	return string(content), nil
}
